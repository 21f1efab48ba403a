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
#include "record/record.hpp"

namespace bark {

enum class Tombstones { keep, drop };

// All of these must hold.
struct FilterOptions {
  std::optional<std::string> key;
  std::vector<std::string> greps;   // regular expressions, each found somewhere in the value
  std::vector<std::string> wheres;  // FIELD OP VALUE, as typed
  TimeRange times = all_time;
  Tombstones tombstones = Tombstones::keep;
};

// Whether a record passes a filter, for erasure, which must not guess.
enum class Match {
  no,
  yes,
  ambiguous,  // it depends on reading a string as a number or the reverse, or on a CR or a BOM
  untested,   // the value is not JSON, and holds the text sought
};

// Chooses records. Safe from any thread, and cheap to copy.
class Filter {
 public:
  // Called with a record whose verdict deserves a warning.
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
  // Whether it looks at bytes. If not, a tally of times and tombstones can stand in for records.
  [[nodiscard]] bool tests_content() const {
    return options_.key || !greps_.empty() || !wheres_.empty();
  }

  [[nodiscard]] bool passes(const Record& record, const OnObstacle& on_obstacle = {}) const;
  // Moves the records that pass to the front, in their order, and returns them.
  [[nodiscard]] std::span<Record> apply(std::span<Record> records,
                                        const OnObstacle& on_obstacle = {}) const;

  // False only if none of the records in a batch's decompressed bytes can pass. It costs much less
  // than decoding them, and next to nothing where many pass.
  [[nodiscard]] bool may_match(std::string_view encoded_records) const;

  // Slower than passes(), since it parses more of the values.
  [[nodiscard]] Match judge(const Record& record) const;
  // False only if judge() says no to all of the records.
  [[nodiscard]] bool may_match_or_doubt(std::string_view encoded_records) const;
  // Whether judge() can find a record ambiguous.
  [[nodiscard]] bool can_be_ambiguous() const;
  // For a record that is ambiguous, untested or deserves a warning: the option, the cause, and what
  // to write.
  [[nodiscard]] Message explain(const Record& record) const;

 private:
  [[nodiscard]] bool passes_metadata(const Record& record) const;
  [[nodiscard]] bool passes_content(const Record& record, const OnObstacle& on_obstacle) const;
  // Those of the greps, and then those of the wheres.
  [[nodiscard]] TestResult result_of(std::size_t test, const Record& record) const;

  FilterOptions options_;
  Literal key_;
  std::vector<Grep> greps_;
  std::vector<Where> wheres_;
};

}  // namespace bark
