#include "filter/filter.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

bool holds_or_reports(TestResult result, const Record& record,
                      const Filter::OnObstacle& on_obstacle) {
  if (result.deserves_warning() && on_obstacle) on_obstacle(record);
  return result.passes;
}

}  // namespace

Filter::Filter(FilterOptions options)
    : options_(std::move(options)), key_(options_.key.value_or("")) {
  for (const std::string& pattern : options_.greps) greps_.emplace_back(pattern);
  for (const std::string& test : options_.wheres) wheres_.emplace_back(test);
}

bool Filter::passes(const Record& record, const OnObstacle& on_obstacle) const {
  return passes_metadata(record) && (!tests_content() || passes_content(record, on_obstacle));
}

inline bool Filter::passes_metadata(const Record& record) const {
  if (!record.value && options_.tombstones == Tombstones::drop) return false;
  // An open end takes in the greatest timestamp too.
  return record.timestamp >= options_.times.begin &&
         (record.timestamp < options_.times.end || options_.times.end == Timestamp::max());
}

inline bool Filter::passes_content(const Record& record, const OnObstacle& on_obstacle) const {
  if (options_.key && record.key != *options_.key) return false;
  for (const Grep& grep : greps_) {
    if (!record.value) return false;
    // Most patterns have no anchor, and then no obstacle either.
    if (!(grep.is_anchored() ? holds_or_reports(grep.test(*record.value), record, on_obstacle)
                             : grep.regex().occurs_in(*record.value))) {
      return false;
    }
  }
  for (const Where& where : wheres_) {
    // Searching a value costs a fraction of parsing it.
    if (where.path() != nullptr && record.value && !where.may_pass(*record.value)) return false;
    if (!holds_or_reports(where.test(record), record, on_obstacle)) return false;
  }
  return true;
}

std::span<Record> Filter::apply(std::span<Record> records, const OnObstacle& on_obstacle) const {
  if (passes_all()) return records;
  // The plain form of output drops only tombstones, and most batches have none.
  const auto has_value = [](const Record& record) { return record.value.has_value(); };
  if (!tests_content() && options_.times == all_time && std::ranges::all_of(records, has_value)) {
    return records;
  }
  const auto end = std::remove_if(records.begin(), records.end(), [&](const Record& record) {
    return !passes(record, on_obstacle);
  });
  return {records.begin(), end};
}

bool Filter::may_match(std::string_view encoded_records) const {
  return key_.occurs_in(encoded_records) &&
         std::ranges::all_of(
             greps_,
             [&](const Grep& grep) { return grep.regex().may_occur_in(encoded_records); }) &&
         std::ranges::all_of(wheres_,
                             [&](const Where& where) { return where.may_pass(encoded_records); });
}

TestResult Filter::result_of(std::size_t test, const Record& record) const {
  if (test >= greps_.size()) return wheres_[test - greps_.size()].test(record);
  return record.value ? greps_[test].test(*record.value) : TestResult{};
}

Match Filter::judge(const Record& record) const {
  if (!passes_metadata(record) || (options_.key && record.key != *options_.key)) return Match::no;
  if (record.value && !std::ranges::all_of(wheres_, [&](const Where& where) {
        return where.path() == nullptr || where.may_pass_or_doubt(*record.value);
      })) {
    return Match::no;
  }
  Match match = Match::yes;
  for (std::size_t test = 0; test < greps_.size() + wheres_.size(); ++test) {
    const TestResult result = result_of(test, record);
    if (!result.is_doubtful && !result.passes) return Match::no;
    if (!result.is_doubtful) continue;
    match = std::max(match, result.is_unreadable() ? Match::untested : Match::ambiguous);
  }
  return match;
}

bool Filter::may_match_or_doubt(std::string_view encoded_records) const {
  return key_.occurs_in(encoded_records) &&
         std::ranges::all_of(
             greps_,
             [&](const Grep& grep) { return grep.regex().may_occur_in(encoded_records); }) &&
         std::ranges::all_of(
             wheres_, [&](const Where& where) { return where.may_pass_or_doubt(encoded_records); });
}

bool Filter::can_be_ambiguous() const {
  return std::ranges::any_of(greps_, &Grep::is_anchored) ||
         std::ranges::any_of(wheres_, &Where::can_be_ambiguous);
}

Message Filter::explain(const Record& record) const {
  Message explanation;
  for (std::size_t test = 0; test < greps_.size() + wheres_.size(); ++test) {
    const TestResult result = result_of(test, record);
    if (!result.is_doubtful && !result.deserves_warning()) continue;
    if (test < greps_.size()) {
      return hint(Hint::grep_label) + (quote(options_.greps[test]) + ": ") +
             Grep::explain(result.obstacle);
    }
    const Where& where = wheres_[test - greps_.size()];
    explanation = hint(Hint::where_label) + (quote(where.text()) + ": ") +
                  where.explain(result.obstacle, record);
    if (result.is_doubtful) break;
  }
  return explanation;
}

}  // namespace bark
