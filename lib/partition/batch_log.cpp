#include "partition/batch_log.hpp"

#include <algorithm>

#include "record/record_decoder.hpp"

namespace bark {
namespace {

class DecodingCursor final : public RecordCursor {
 public:
  DecodingCursor(BatchLog& log, Offset from) : log_(log), position_(from) {}

  std::span<Record> next(Offset end) override {
    while (position_ < end) {
      if (decoded_.empty() && !decode_more(end)) break;
      // Most slices lie wholly in the range, and then no search is needed.
      const auto below = [&](Offset limit) -> std::size_t {
        if (decoded_.empty() || decoded_.front().offset >= limit) return 0;
        if (decoded_.back().offset < limit) return decoded_.size();
        return std::ranges::lower_bound(decoded_, limit, {}, &Record::offset) - decoded_.begin();
      };
      decoded_ = decoded_.subspan(below(position_));
      const std::span<Record> batch_records = decoded_.first(below(end));
      decoded_ = decoded_.subspan(batch_records.size());
      if (!batch_records.empty()) {
        position_ = batch_records.back().offset + 1;
        return batch_records;
      }
      if (!decoded_.empty()) break;
    }
    position_ = std::max(position_, end);
    return {};
  }

  [[nodiscard]] Offset position() const override { return position_; }

  void seek(Offset offset) override {
    position_ = offset;
    decoded_ = {};
    batch_.reset();
    batches_.reset();
    decoder_ = {};
  }

  void set_prefilter(const BatchPrefilter& prefilter) override { prefilter_ = prefilter; }

 private:
  bool decode_more(Offset end) {
    if (!batches_) batches_ = log_.open_batches(position_);
    if (batch_) decode([] {});
    while (decoded_.empty()) {
      if (batch_) position_ = std::max(position_, std::min(batch_->end_offset(), end));
      batch_.reset();  // next() may throw
      const std::optional<BatchView> batch = batches_->next(end);
      if (!batch) return false;
      batch_.emplace(batch->bytes());  // a copy of the whole optional stalls the processor
      decode([&] {
        decoder_.start(*batch, log_.id());
        if (prefilter_ && !prefilter_(decoder_.rest())) decoder_.skip_rest();
      });
    }
    return true;
  }

  template <class Prepare>
  void decode(Prepare prepare) {
    try {
      prepare();
      decoded_ = decoder_.next();
    } catch (const Error& error) {
      throw batch_ ? located(error, batches_->location_of(*batch_)) : error;
    }
  }

  BatchLog& log_;
  Offset position_;
  BatchPrefilter prefilter_;
  std::unique_ptr<BatchCursor> batches_;
  std::optional<BatchView> batch_;
  RecordDecoder decoder_;
  std::span<Record> decoded_;  // decoded, but not yet returned
};

}  // namespace

std::unique_ptr<RecordCursor> BatchLog::open(Offset from) {
  return std::make_unique<DecodingCursor>(*this, from);
}

}  // namespace bark
