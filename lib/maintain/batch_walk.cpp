#include "maintain/batch_walk.hpp"

namespace bark {

BatchWalk::BatchWalk(const Segment& segment, Offset end)
    : scanner_(segment.file(), {}, segment.base()), end_(end) {}

std::optional<BatchView> BatchWalk::next_batch() {
  if (scanner_.offset() >= end_) return std::nullopt;
  batch_ = scanner_.next();
  started_ = false;
  if (batch_) return batch_;
  const bool cut = scanner_.end() == ScanEnd::clean;
  throw damage_at(scanner_.place(), cut ? "the file ends too soon" : scanner_.problem());
}

template <class Step>
auto BatchWalk::decode(Step step) {
  try {
    if (batch_ && !std::exchange(started_, true)) decoder_.start(*batch_);
    return step();
  } catch (const Error& error) {
    throw batch_ ? located(error, scanner_.place_of(*batch_)) : error;
  }
}

std::string_view BatchWalk::plain_bytes() {
  return decode([&] { return decoder_.rest(); });
}

std::span<Record> BatchWalk::next_records() {
  return decode([&] { return decoder_.next(); });
}

}  // namespace bark
