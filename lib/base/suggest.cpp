#include "base/suggest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/quote.hpp"

namespace bark {
namespace {

// Counts insertions, deletions, replacements and swaps of adjacent letters, ignoring case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(from[i - 1])) ==
           std::tolower(static_cast<unsigned char>(to[j - 1]));
  };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::move(above);
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates) {
  const std::string* nearest = nullptr;
  std::size_t best_distance = std::min<std::size_t>(typed.size() / 3, 3) + 1;
  for (const std::string& candidate : candidates) {
    std::size_t distance = edit_distance(typed.substr(0, 256), candidate);
    if (typed.size() >= 3 && candidate.starts_with(typed)) {
      distance = std::min(distance, std::min<std::size_t>(typed.size() / 3, 3));
    }
    if (distance < best_distance) {
      best_distance = distance;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : "; did you mean " + quote(*nearest) + "?";
}

}  // namespace bark
