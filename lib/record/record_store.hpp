#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "record/record.hpp"

namespace bark {

// Holds copies of records that must outlive their batch. Memory is reused after clear().
class RecordStore {
 public:
  void add(const Record& record);
  void add(Records records);
  void clear();

  // The span is valid until the next add(), and the records' bytes until clear().
  [[nodiscard]] std::span<Record> records() { return records_; }
  [[nodiscard]] Records records() const { return records_; }
  [[nodiscard]] bool empty() const { return records_.empty(); }
  // Estimates the memory that the records use.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // Copies other bytes into the store, where they stay valid until clear().
  [[nodiscard]] std::string_view keep(std::string_view bytes);

 private:
  std::vector<Record> records_;
  std::vector<Buffer> blocks_;  // a block in use never grows, so views into it stay valid
  std::size_t current_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace bark
