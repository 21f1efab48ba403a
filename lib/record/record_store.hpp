#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "record/record.hpp"

namespace bark {

// Copies of records, for whoever must keep them past the life of their batch. Its memory is reused
// after clear().
class RecordStore {
 public:
  void add(const Record& record);
  void add(Records records);
  void clear();

  // The span lasts until the next add(); the bytes that it views last until clear().
  [[nodiscard]] std::span<Record> records() { return records_; }
  [[nodiscard]] Records records() const { return records_; }
  [[nodiscard]] bool empty() const { return records_.empty(); }
  // About how much memory the records take.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // Keeps other bytes in the same way.
  [[nodiscard]] std::string_view keep(std::string_view bytes);

 private:
  std::vector<Record> records_;
  std::vector<Buffer> blocks_;  // a block in use never grows, so views into it stay valid
  std::size_t current_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace bark
