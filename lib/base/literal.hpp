#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace bark {

// A substring search that is fast both on a whole batch and on one short record, where memmem()
// would spend most of its time on set-up.
class Literal {
 public:
  // The empty literal occurs in everything.
  Literal() = default;
  explicit Literal(std::string bytes);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool occurs_in(std::string_view text) const;

 private:
  std::string bytes_;
  std::array<std::size_t, 3> probes_{};  // the indexes of the bytes that are compared first
};

}  // namespace bark
