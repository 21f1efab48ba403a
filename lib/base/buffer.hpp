#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

namespace bark {

// A growable byte buffer for hot paths. Unlike std::string, it does not zero the space that it
// adds.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  [[nodiscard]] char* data() { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string_view view() const { return {data_, size_}; }

  // Returns space for at least `bytes` more, and invalidates earlier pointers and views. Call
  // grow() or end_at() to add what was written there to the contents.
  [[nodiscard]] char* room(std::size_t bytes) {
    if (capacity_ - size_ < bytes || data_ == nullptr) enlarge(bytes);
    return data_ + size_;
  }
  void grow(std::size_t bytes) { size_ += bytes; }
  void end_at(const char* end) { size_ = static_cast<std::size_t>(end - data_); }

  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void append(char byte) {
    *room(1) = byte;
    ++size_;
  }

  void clear() { size_ = 0; }
  void truncate(std::size_t size) { size_ = size; }
  void drop_front(std::size_t bytes);

 private:
  void enlarge(std::size_t bytes);
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace bark
