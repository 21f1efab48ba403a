#include "topic/name.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"

namespace bark {

bool is_valid_name(std::string_view name) {
  const auto allowed = [](char letter) {
    return ('a' <= letter && letter <= 'z') || ('A' <= letter && letter <= 'Z') ||
           ('0' <= letter && letter <= '9') || letter == '.' || letter == '_' || letter == '-';
  };
  return !name.empty() && name.size() <= 249 && name != "." && name != ".." &&
         std::ranges::all_of(name, allowed);
}

void check_name(std::string_view kind, std::string_view name) {
  if (is_valid_name(name)) return;
  fail(ErrorCode::invalid_name,
       "{} is not a {} name; use 1 to 249 letters, digits, '.', '_' and '-', but not '.' or '..'",
       quote(name), kind);
}

std::optional<PartitionName> PartitionName::of_folder(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos || !is_valid_name(name.substr(0, dash))) return std::nullopt;
  const std::optional<std::int64_t> id = to_integer(name.substr(dash + 1));
  if (!id || *id > std::numeric_limits<PartitionId>::max()) return std::nullopt;
  return PartitionName{std::string(name.substr(0, dash)), static_cast<PartitionId>(*id)};
}

std::string PartitionName::folder() const { return format("{}-{}", topic, id); }

std::vector<PartitionId> partition_ids(PartitionId count) {
  std::vector<PartitionId> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

}  // namespace bark
