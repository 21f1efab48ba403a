#include "base/utf8.hpp"

#include <utf8.h>

#include <algorithm>
#include <cstring>

namespace bark {

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    std::uint64_t word = ~0ULL;
    if (bytes.size() >= sizeof word) std::memcpy(&word, bytes.data(), sizeof word);
    std::size_t length = sizeof word;
    if ((word & 0x8080808080808080ULL) != 0) {
      length = is_ascii(bytes[0]) ? 1 : non_ascii_run_length(bytes);
    }
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::size_t utf8_length(std::string_view bytes) {
  if (bytes.empty()) return 0;
  if (is_ascii(bytes[0])) return 1;
  if (non_ascii_run_length(bytes.substr(0, 4)) == 0) return 0;
  const char* end = bytes.data();
  utf8::unchecked::next(end);
  return end - bytes.data();
}

[[gnu::flatten]] std::size_t non_ascii_run_length(std::string_view bytes) {
  const char* const begin = bytes.data();
  const char* const end = std::ranges::find_if(bytes, [](char byte) { return is_ascii(byte); });
  return utf8::find_invalid(begin, end) - begin;
}

std::string_view utf8_prefix(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && !starts_code_point(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

char32_t first_code_point(std::string_view text) { return utf8::unchecked::peek_next(text.data()); }

char* put_utf8(char* out, std::uint32_t code_point) {
  return utf8::unchecked::append(code_point, out);
}

}  // namespace bark
