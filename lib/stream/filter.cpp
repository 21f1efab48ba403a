#include "stream/filter.hpp"

#include <algorithm>
#include <utility>

namespace bark {

Filter::Filter(FilterOptions options)
    : options_(std::move(options)), key_(options_.key.value_or("")) {
  for (const std::string& pattern : options_.greps) greps_.emplace_back(pattern);
  for (const std::string& test : options_.wheres) wheres_.emplace_back(test);
}

bool Filter::passes(const Record& record) const {
  if (!record.value && options_.tombstones == Tombstones::drop) return false;
  // An open end takes in the greatest timestamp too.
  if (record.timestamp < options_.times.begin ||
      (record.timestamp >= options_.times.end && options_.times.end != Timestamp::max())) {
    return false;
  }
  return !tests_content() || passes_content(record);
}

inline bool Filter::passes_content(const Record& record) const {
  if (options_.key && record.key != *options_.key) return false;
  return std::ranges::all_of(
             greps_,
             [&](const Regex& grep) { return record.value && grep.occurs_in(*record.value); }) &&
         std::ranges::all_of(wheres_, [&](const Where& where) { return where.passes(record); });
}

std::span<Record> Filter::apply(std::span<Record> records) const {
  if (passes_all()) return records;
  // The plain form of output drops only tombstones, and most batches have none.
  const auto has_value = [](const Record& record) { return record.value.has_value(); };
  if (!tests_content() && options_.times == all_time && std::ranges::all_of(records, has_value)) {
    return records;
  }
  const auto end = std::remove_if(records.begin(), records.end(),
                                  [&](const Record& record) { return !passes(record); });
  return {records.begin(), end};
}

bool Filter::may_match(std::string_view encoded_records) const {
  return key_.occurs_in(encoded_records) &&
         std::ranges::all_of(
             greps_, [&](const Regex& grep) { return grep.may_occur_in(encoded_records); }) &&
         std::ranges::all_of(wheres_,
                             [&](const Where& where) { return where.may_pass(encoded_records); });
}

}  // namespace bark
