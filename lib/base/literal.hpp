#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace bark {

// Fixed bytes to look for. It is quick both across a whole batch and in one short record, where
// memmem() spends most of its time setting up.
class Literal {
 public:
  // The empty literal occurs in everything.
  Literal() = default;
  explicit Literal(std::string bytes);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool occurs_in(std::string_view text) const;

 private:
  std::string bytes_;
  std::array<std::size_t, 3> probes_{};  // the places of the bytes that are compared first
};

}  // namespace bark
