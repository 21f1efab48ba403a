#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/literal.hpp"
#include "base/message.hpp"
#include "filter/grep.hpp"
#include "filter/where.hpp"
#include "json/projection.hpp"
#include "record/record.hpp"

namespace bark {

enum class Tombstones { keep, drop };

// A record must meet all of these conditions.
struct FilterOptions {
  std::optional<std::string> key;
  std::vector<std::string> greps;   // regular expressions, each found somewhere in the value
  std::vector<std::string> wheres;  // FIELD OP VALUE, as typed
  TimeRange times = all_time;
  Tombstones tombstones = Tombstones::keep;
};

// The result of Filter::classify(). Erasure needs more than yes or no, because it must not guess.
enum class Match {
  no,
  yes,
  ambiguous,  // quotes around a number, a CR or a BOM decide the result
  untested,   // the value is not JSON, but contains the search text
};

// Selects records in two stages: may_match() searches a whole batch for required literals, and
// apply() tests the decoded records. Thread-safe.
class Filter {
 public:
  // This is called for each record whose TestResult deserves a warning.
  using OnObstacle = std::function<void(const Record&)>;

  Filter() = default;
  // Throws a usage error for a malformed regular expression or test.
  explicit Filter(FilterOptions options);

  [[nodiscard]] const FilterOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<Where>& wheres() const { return wheres_; }
  [[nodiscard]] bool passes_all() const {
    return !tests_content() && options_.times == all_time &&
           options_.tombstones == Tombstones::keep;
  }
  // If this is false, a summary's counts of times and tombstones can replace reading the records.
  [[nodiscard]] bool tests_content() const {
    return options_.key || !greps_.empty() || !wheres_.empty();
  }

  [[nodiscard]] bool passes(const Record& record, const OnObstacle& on_problem = {}) const;
  // Moves the records that pass to the front, in their order, and returns them.
  [[nodiscard]] std::span<Record> apply(std::span<Record> records,
                                        const OnObstacle& on_problem = {}) const;

  // Returns false only if no record in a batch's decompressed bytes can pass. It costs much less
  // than decoding them, and almost nothing if many pass.
  [[nodiscard]] bool may_match(std::string_view encoded_records) const {
    return prefilter(encoded_records, &Where::may_pass);
  }

  // This is slower than passes(), because it parses more of the values.
  [[nodiscard]] Match judge(const Record& record) const;
  // Returns false only if classify() would return Match::no for every record.
  [[nodiscard]] bool may_match_or_doubt(std::string_view encoded_records) const {
    return prefilter(encoded_records, &Where::may_pass_or_be_uncertain);
  }
  // Returns true if classify() can return Match::ambiguous.
  [[nodiscard]] bool can_be_ambiguous() const;
  // Explains why a record is ambiguous, untested or deserves a warning, and how to fix the test.
  [[nodiscard]] Message explain(const Record& record) const;

 private:
  struct Scratch {
    Projection::Row row;
    std::size_t lookups = 0;  // how many fields the last parsed record needed
  };

  [[nodiscard]] bool passes_metadata(const Record& record) const;
  [[nodiscard]] bool passes_content(const Record& record, const OnObstacle& on_problem,
                                    Scratch& scratch) const;
  [[nodiscard]] bool prefilter(std::string_view bytes,
                               bool (Where::*where_test)(std::string_view) const) const;
  // `test` counts through greps_ and then wheres_.
  [[nodiscard]] TestResult result_of(std::size_t test, const Record& record) const;

  FilterOptions options_;
  Literal key_;
  std::vector<Grep> greps_;
  std::vector<Where> wheres_;
  Projection projection_;
  std::vector<std::size_t> columns_;  // one for each Where that has a path
};

}  // namespace bark
