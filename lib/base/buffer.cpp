#include "base/buffer.hpp"

#include <new>

namespace bark {

void Buffer::drop_front(std::size_t bytes) {
  if (bytes == 0) return;
  size_ -= bytes;
  std::memmove(data_, data_ + bytes, size_);
}

void Buffer::enlarge(std::size_t bytes) {
  const std::size_t needed = size_ + bytes;
  const std::size_t preferred = capacity_ + capacity_ / 2 + 64;
  const std::size_t capacity = needed > preferred ? needed : preferred;
  // realloc moves a large block by remapping it, so growth does not double the peak memory.
  void* moved = std::realloc(data_, capacity);
  if (moved == nullptr) throw std::bad_alloc();
  data_ = static_cast<char*>(moved);
  capacity_ = capacity;
}

}  // namespace bark
