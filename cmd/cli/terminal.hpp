#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bark {

enum class Style { bold, dim, red, green, yellow, cyan };

// What is at the other end of a descriptor, for whoever formats text for it.
class Terminal {
 public:
  explicit Terminal(int descriptor);

  [[nodiscard]] int descriptor() const { return descriptor_; }
  // False for a pipe or a file.
  [[nodiscard]] bool is_present() const { return present_; }
  // Whether it takes escape sequences: it is present, and TERM is not "dumb".
  [[nodiscard]] bool is_capable() const;
  // The same, unless NO_COLOR is set.
  [[nodiscard]] bool has_colour() const;
  // In columns; 80 if it is not known.
  [[nodiscard]] std::size_t width() const;
  // The text as it is, if there is no colour.
  [[nodiscard]] std::string styled(Style style, std::string_view text) const;

 private:
  int descriptor_;
  bool present_;
};

// The columns that printable text takes: two for a wide character, none for a combining one.
[[nodiscard]] std::size_t display_width(std::string_view text);

// Ends in "..." if it had to be cut.
[[nodiscard]] std::string cut_to_width(std::string_view text, std::size_t width);

// The words, in lines of at most `width` columns. A longer word has a line to itself.
[[nodiscard]] std::vector<std::string> wrap_words(std::string_view words, std::size_t width);

// Empty if it is not set.
[[nodiscard]] std::string_view environment_variable(const char* name);

}  // namespace bark
