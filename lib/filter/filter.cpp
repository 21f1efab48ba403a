#include "filter/filter.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

bool passes_with_warning(TestResult result, const Record& record,
                         const Filter::OnObstacle& on_problem) {
  if (result.deserves_warning() && on_problem) on_problem(record);
  return result.passes;
}

}  // namespace

Filter::Filter(FilterOptions options)
    : options_(std::move(options)), key_(options_.key.value_or("")) {
  for (const std::string& pattern : options_.greps) greps_.emplace_back(pattern);
  for (const std::string& test : options_.wheres) {
    const FieldPath* const path = wheres_.emplace_back(test).path();
    if (path != nullptr) columns_.push_back(projection_.add(*path));
  }
}

inline bool Filter::passes_metadata(const Record& record) const {
  if (!record.value && options_.tombstones == Tombstones::drop) return false;
  return includes_time(options_.times, record.timestamp);
}

// A projection costs more than one lookup and less than two. Most records may fail the first test,
// so it is used only if the previous record needed several fields.
[[gnu::always_inline]] inline bool Filter::passes_content(const Record& record,
                                                          const OnObstacle& on_problem,
                                                          Scratch& scratch) const {
  if (options_.key && record.key != *options_.key) return false;
  for (const Grep& grep : greps_) {
    if (!record.value) return false;
    // Most patterns have no anchor, and so can have no TestProblem.
    if (!(grep.is_anchored() ? passes_with_warning(grep.test(*record.value), record, on_problem)
                             : grep.regex().occurs_in(*record.value))) {
      return false;
    }
  }
  const bool projects = scratch.lookups > 1;
  std::size_t lookups = 0;
  for (const Where& where : wheres_) {
    const bool reads_value = where.path() != nullptr && record.value;
    if (reads_value) {
      // Searching a value costs a fraction of parsing it.
      if (!where.may_pass(*record.value)) return false;
      if (projects && lookups == 0)
        projection_.find(*record.value, scratch.row, JsonDialect::lenient);
      scratch.lookups = ++lookups;
    }
    const TestResult result =
        reads_value && projects
            ? where.test_field(scratch.row[columns_[lookups - 1]], *record.value)
            : where.test(record);
    if (!passes_with_warning(result, record, on_problem)) return false;
  }
  return true;
}

bool Filter::passes(const Record& record, const OnObstacle& on_problem) const {
  Scratch scratch;
  return passes_metadata(record) &&
         (!tests_content() || passes_content(record, on_problem, scratch));
}

std::span<Record> Filter::apply(std::span<Record> records, const OnObstacle& on_problem) const {
  if (passes_all()) return records;
  // Plain output drops only tombstones, and most batches have none.
  const auto has_value = [](const Record& record) { return record.value.has_value(); };
  if (!tests_content() && options_.times == all_time && std::ranges::all_of(records, has_value)) {
    return records;
  }
  Scratch scratch;
  const auto end = std::remove_if(records.begin(), records.end(), [&](const Record& record) {
    return !passes_metadata(record) ||
           (tests_content() && !passes_content(record, on_problem, scratch));
  });
  return {records.begin(), end};
}

bool Filter::prefilter(std::string_view bytes,
                       bool (Where::*where_test)(std::string_view) const) const {
  const auto may_occur = [&](const Grep& grep) { return grep.regex().may_occur_in(bytes); };
  const auto may_pass = [&](const Where& where) { return (where.*where_test)(bytes); };
  return key_.occurs_in(bytes) && std::ranges::all_of(greps_, may_occur) &&
         std::ranges::all_of(wheres_, may_pass);
}

TestResult Filter::result_of(std::size_t test, const Record& record) const {
  if (test >= greps_.size()) return wheres_[test - greps_.size()].test(record);
  return record.value ? greps_[test].test(*record.value) : TestResult{};
}

Match Filter::judge(const Record& record) const {
  if (!passes_metadata(record) || (options_.key && record.key != *options_.key)) return Match::no;
  if (record.value && !std::ranges::all_of(wheres_, [&](const Where& where) {
        return where.path() == nullptr || where.may_pass_or_be_uncertain(*record.value);
      })) {
    return Match::no;
  }
  Match match = Match::yes;
  for (std::size_t test = 0; test < greps_.size() + wheres_.size(); ++test) {
    const TestResult result = result_of(test, record);
    if (!result.is_uncertain && !result.passes) return Match::no;
    if (!result.is_uncertain) continue;
    match = std::max(match, result.is_unreadable() ? Match::untested : Match::ambiguous);
  }
  return match;
}

bool Filter::can_be_ambiguous() const {
  return std::ranges::any_of(greps_, &Grep::is_anchored) ||
         std::ranges::any_of(wheres_, &Where::can_be_ambiguous);
}

Message Filter::explain(const Record& record) const {
  Message explanation;
  for (std::size_t test = 0; test < greps_.size() + wheres_.size(); ++test) {
    const TestResult result = result_of(test, record);
    if (!result.is_uncertain && !result.deserves_warning()) continue;
    if (test < greps_.size()) {
      return hint(Hint::grep_label) + (quote(options_.greps[test]) + ": ") +
             Grep::explain(result.problem);
    }
    const Where& where = wheres_[test - greps_.size()];
    explanation = hint(Hint::where_label) + (quote(where.text()) + ": ") +
                  where.explain(result.problem, record);
    if (result.is_uncertain) break;
  }
  return explanation;
}

}  // namespace bark
