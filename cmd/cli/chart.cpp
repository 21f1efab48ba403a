#include "cli/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/format.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

constexpr std::size_t max_chart_width = 100;
constexpr std::size_t min_bar_width = 8;

bool locale_is_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale(environment_variable(name));
    if (locale.empty()) continue;
    return strcasestr(locale.c_str(), "utf8") != nullptr ||
           strcasestr(locale.c_str(), "utf-8") != nullptr;
  }
  return false;
}

// Any value above zero gets a visible bar.
std::string bar_of(std::int64_t value, std::int64_t max_value, std::size_t room) {
  if (value == 0) return {};
  const double fraction = static_cast<double>(value) / static_cast<double>(max_value);
  const auto eighths =
      std::max<std::size_t>(static_cast<std::size_t>(fraction * static_cast<double>(room * 8)), 1);
  if (!locale_is_utf8()) return eighths < 4 ? "." : std::string((eighths + 4) / 8, '#');
  constexpr std::array ends{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  std::string bar;
  for (std::size_t i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + ends.at(eighths % 8);
}

std::string fitted_label(std::string_view label, std::size_t width) {
  std::string text = cut_to_width(label, width);
  return text.append(width - std::min(width, display_width(text)), ' ');
}

}  // namespace

std::string draw_bars(const std::vector<Bar>& bars, const Terminal& terminal) {
  const std::size_t width = std::min(terminal.width(), max_chart_width) - 1;
  std::size_t label_width = 0;
  std::vector<std::size_t> figure_widths;
  std::int64_t max_value = 0;
  for (const Bar& bar : bars) {
    label_width = std::max(label_width, display_width(bar.label));
    figure_widths.resize(std::max(figure_widths.size(), bar.figures.size()));
    for (std::size_t i = 0; i < bar.figures.size(); ++i) {
      figure_widths[i] = std::max(figure_widths[i], bar.figures[i].size());
    }
    max_value = std::max(max_value, bar.value);
  }
  label_width = std::min(label_width, std::max<std::size_t>(width * 2 / 5, 23));
  std::size_t used = 2 + label_width + 2;
  for (const std::size_t figure_width : figure_widths) used += figure_width + 2;
  const std::size_t room = std::max(width, used + min_bar_width) - used;

  std::string text;
  for (const Bar& bar : bars) {
    text += "  " + fitted_label(bar.label, label_width);
    for (std::size_t i = 0; i < bar.figures.size(); ++i) {
      text += format("  {:>{}}", bar.figures[i], figure_widths[i]);
    }
    const std::string drawn = bar_of(bar.value, max_value, room);
    text += drawn.empty() ? "\n" : format("  {}\n", terminal.styled(bar.style, drawn));
  }
  return text;
}

std::string draw_sparkline(const std::vector<double>& values) {
  using Levels = std::array<std::string_view, 9>;
  constexpr Levels blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr Levels ascii{" ", "_", ".", "-", "=", "+", "*", "%", "#"};
  const Levels& levels = locale_is_utf8() ? blocks : ascii;
  const double greatest = values.empty() ? 0 : std::ranges::max(values);
  std::string line;
  for (const double value : values) {
    line += levels.at(value > 0 ? static_cast<std::size_t>(std::ceil(value / greatest * 8)) : 0);
  }
  return line;
}

std::string with_commas(std::int64_t number) {
  std::string text = format("{}", number);
  for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

}  // namespace bark
