#include "record/record_store.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace bark {

void RecordStore::add(const Record& record) {
  Record& copy = records_.emplace_back(record);
  if (record.key) copy.key = keep(*record.key);
  if (record.value) copy.value = keep(*record.value);
  copy.headers = Headers(keep(record.headers.encoded()));
  bytes_ += sizeof(Record);
}

void RecordStore::add(Records records) {
  for (const Record& record : records) add(record);
}

void RecordStore::clear() {
  records_.clear();
  for (Buffer& block : blocks_) block.clear();
  current_ = 0;
  bytes_ = 0;
}

std::string_view RecordStore::keep(std::string_view bytes) {
  if (bytes.empty()) return {};
  const auto is_full = [&](const Buffer& block) {
    return !block.empty() && block.capacity() - block.size() < bytes.size();
  };
  if (current_ < blocks_.size() && is_full(blocks_[current_])) ++current_;
  if (current_ == blocks_.size()) blocks_.emplace_back();
  Buffer& block = blocks_[current_];
  const std::size_t block_bytes = std::clamp<std::size_t>(bytes_ / 2, 4 * kib, 256 * kib);
  char* at = block.room(block.empty() ? std::max(bytes.size(), block_bytes) : bytes.size());
  std::memcpy(at, bytes.data(), bytes.size());
  block.grow(bytes.size());
  bytes_ += bytes.size();
  return {at, bytes.size()};
}

}  // namespace bark
