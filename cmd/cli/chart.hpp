#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/terminal.hpp"

namespace bark {

struct Bar {
  std::string label;                 // printable; it is shortened if it is too wide
  std::int64_t value = 0;            // sets the length
  std::vector<std::string> figures;  // in columns between the label and the bar
  Style style = Style::cyan;
};

// Returns one indented line for each bar, as wide as the terminal allows. Outside UTF-8 locales the
// bars are drawn in ASCII.
[[nodiscard]] std::string draw_bars(const std::vector<Bar>& bars, const Terminal& terminal);

// Returns one column for each value, scaled to the greatest. Only 0 is blank.
[[nodiscard]] std::string draw_sparkline(const std::vector<double>& values);

// 1,234,567
[[nodiscard]] std::string with_commas(std::int64_t number);

}  // namespace bark
