#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bark {

enum class Style { bold, dim, red, green, yellow, cyan };

// Whether a descriptor is a terminal, and how text should be formatted for it.
class Terminal {
 public:
  explicit Terminal(int descriptor);

  [[nodiscard]] int descriptor() const { return descriptor_; }
  // Returns false for a pipe or a file.
  [[nodiscard]] bool is_present() const { return present_; }
  // Whether escape sequences work: there is a terminal, and TERM is not "dumb".
  [[nodiscard]] bool is_capable() const;
  // Like is_capable(), but false if NO_COLOR is set.
  [[nodiscard]] bool has_colour() const;
  // The number of columns, or 80 if that is unknown.
  [[nodiscard]] std::size_t width() const;
  // The number of rows, or 24 if that is unknown.
  [[nodiscard]] std::size_t height() const;
  // Returns the text unchanged if colour is off.
  [[nodiscard]] std::string styled(Style style, std::string_view text) const;

 private:
  int descriptor_;
  bool present_;
};

// The columns that printable text takes: two for a wide character, none for a combining one.
[[nodiscard]] std::size_t display_width(std::string_view text);

// The result ends in "..." if the text was too wide.
[[nodiscard]] std::string cut_to_width(std::string_view text, std::size_t width);

// Breaks text into lines of at most `width` columns. A longer word gets a line to itself.
[[nodiscard]] std::vector<std::string> wrap_words(std::string_view words, std::size_t width);

// Returns an empty string if the variable is not set.
[[nodiscard]] std::string_view environment_variable(const char* name);

}  // namespace bark
