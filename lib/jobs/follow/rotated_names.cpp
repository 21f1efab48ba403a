#include "jobs/follow/rotated_names.hpp"

#include <algorithm>
#include <cctype>

namespace bark {
namespace {

bool is_name_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool holds_date(std::string_view text) {
  constexpr std::ptrdiff_t min_digits = 6;
  return std::ranges::count_if(text, is_name_digit) >= min_digits;
}

std::string mask_numbers(std::string_view text) {
  std::string masked;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_name_digit(text[at])) {
      masked += text[at];
    } else if (at == 0 || !is_name_digit(text[at - 1])) {
      masked += '#';
    }
  }
  return masked;
}

// Adds `text` without each number or date that may end it, followed by `extension`.
void add_unstamped(std::string_view text, std::string_view extension, bool takes_small_numbers,
                   std::vector<std::string>& names) {
  const std::size_t first = text.find_last_not_of("0123456789._-:T") + 1;
  for (std::size_t at = std::max<std::size_t>(first, 1); at + 1 < text.size(); ++at) {
    const char separator = text[at];
    if (!is_name_digit(text[at + 1])) continue;
    if (separator != '.' && separator != '-' && separator != '_') continue;
    if ((separator == '.' && extension.empty()) || takes_small_numbers ||
        holds_date(text.substr(at))) {
      names.push_back(std::string(text.substr(0, at)).append(extension));
    }
  }
}

}  // namespace

std::string_view without_codec_suffix(std::string_view name) {
  const std::string_view suffix = name.substr(stem_of(name).size());
  return suffix == ".gz" || suffix == ".zst" || suffix == ".xz" || suffix == ".bz2" ? stem_of(name)
                                                                                    : name;
}

std::string_view stem_of(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == 0 ? name : name.substr(0, dot);
}

std::vector<std::string> live_names_of(std::string_view name, SmallNumbers small_numbers) {
  const std::string_view plain = without_codec_suffix(name);
  const bool is_compressed = plain != name;
  const std::string_view stem = stem_of(plain);
  const std::string_view extension = plain.substr(stem.size());
  const bool takes_all = is_compressed || small_numbers == SmallNumbers::rotated;
  std::vector<std::string> names;
  add_unstamped(plain, "", takes_all, names);
  if (extension.size() > 1 && !is_name_digit(extension[1])) {
    add_unstamped(stem, extension, takes_all, names);
  }
  if (extension == ".old") names.emplace_back(stem);
  if (is_compressed) names.emplace_back(plain);
  return names;
}

std::string shape_of(std::string_view live, std::string_view rotated) {
  rotated = without_codec_suffix(rotated);
  const std::string_view prefix = rotated.starts_with(stem_of(live)) ? stem_of(live) : rotated;
  return std::string(prefix) + '/' + mask_numbers(rotated.substr(prefix.size()));
}

std::string_view prefix_of_shape(std::string_view shape) {
  return shape.substr(0, shape.find('/'));
}

bool has_shape(std::string_view name, std::string_view shape) {
  const std::string_view prefix = prefix_of_shape(shape);
  name = without_codec_suffix(name);
  return !shape.empty() && name.starts_with(prefix) &&
         mask_numbers(name.substr(prefix.size())) == shape.substr(prefix.size() + 1);
}

Stamp stamp_of(std::string_view live, std::string_view rotated) {
  std::string_view rest = rotated.substr(std::min(stem_of(live).size(), rotated.size()));
  if (!holds_date(rest)) return Stamp::number;
  rest.remove_prefix(rest.find_first_of("0123456789"));
  const bool has_year = rest.starts_with("20") && is_name_digit(rest[2]) && is_name_digit(rest[3]);
  return has_year ? Stamp::year_first : Stamp::other_date;
}

}  // namespace bark
