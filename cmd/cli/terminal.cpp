#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "base/format.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

// Our text is UTF-8 whatever the user's locale is. Loading a locale is slow, so it is done lazily.
std::size_t character_width(std::string_view character) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) return 1;
  const locale_t previous = uselocale(utf8);
  wchar_t code = 0;
  std::mbstate_t state{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe with a state of its own
  std::mbrtowc(&code, character.data(), character.size(), &state);
  const int width = wcwidth(code);
  uselocale(previous);
  return width < 0 ? 1 : width;
}

}  // namespace

Terminal::Terminal(int descriptor) : descriptor_(descriptor), present_(isatty(descriptor) != 0) {}

bool Terminal::is_capable() const { return present_ && environment_variable("TERM") != "dumb"; }

bool Terminal::has_colour() const {
  return is_capable() && environment_variable("NO_COLOR").empty();
}

std::size_t Terminal::width() const {
  winsize size{};
  return present_ && ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                                   : 80;
}

std::size_t Terminal::height() const {
  winsize size{};
  return present_ && ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row
                                                                                   : 24;
}

std::string Terminal::styled(Style style, std::string_view text) const {
  constexpr std::array codes{1, 2, 31, 32, 33, 36};  // in the order of Style
  if (!has_colour()) return std::string(text);
  return format("\033[{}m{}\033[0m", codes.at(static_cast<std::size_t>(style)), text);
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const std::size_t length = std::max<std::size_t>(utf8_length(text), 1);
    width += length == 1 ? 1 : character_width(text.substr(0, length));
    text.remove_prefix(length);
  }
  return width;
}

std::string cut_to_width(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::size_t size = 0;
  for (std::size_t next = 0; display_width(text.substr(0, next)) + 3 <= width;
       next += std::max<std::size_t>(utf8_length(text.substr(next)), 1)) {
    size = next;
  }
  return format("{}...", text.substr(0, size));
}

std::vector<std::string> wrap_words(std::string_view words, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view word : split(words, ' ')) {
    if (lines.empty() || display_width(lines.back()) + 1 + display_width(word) > width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  return lines;
}

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace bark
