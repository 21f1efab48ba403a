#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

namespace bark {

// Owns a descriptor that is not one of the log's files, such as a pipe's end.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { reset(); }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void reset() {
    if (is_open()) close(std::exchange(number_, -1));
  }

  // Writes all of `bytes` to a file, or returns false with errno set.
  [[nodiscard]] bool write_at(std::size_t position, std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t more = pwrite(number_, bytes.data() + done, bytes.size() - done,
                                  static_cast<off_t>(position + done));
      if (more < 0 && errno != EINTR) return false;
      done += std::max<ssize_t>(more, 0);
    }
    return true;
  }

 private:
  int number_ = -1;
};

}  // namespace bark
