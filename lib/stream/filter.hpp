#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/literal.hpp"
#include "base/regex.hpp"
#include "record/record.hpp"
#include "stream/where.hpp"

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

// Chooses records. Safe from any thread, and cheap to copy.
class Filter {
 public:
  Filter() = default;
  // Throws a usage error for a malformed regular expression or test.
  explicit Filter(FilterOptions options);

  [[nodiscard]] const FilterOptions& options() const { return options_; }
  [[nodiscard]] bool passes_all() const {
    return !tests_content() && options_.times == all_time &&
           options_.tombstones == Tombstones::keep;
  }
  // Whether it looks at bytes. If not, a tally of times and tombstones can stand in for records.
  [[nodiscard]] bool tests_content() const {
    return options_.key || !greps_.empty() || !wheres_.empty();
  }

  [[nodiscard]] bool passes(const Record& record) const;
  // Moves the records that pass to the front, in their order, and returns them.
  [[nodiscard]] std::span<Record> apply(std::span<Record> records) const;

  // False only if none of the records in a batch's decompressed bytes can pass. It costs much less
  // than decoding them, and next to nothing where many pass.
  [[nodiscard]] bool may_match(std::string_view encoded_records) const;

 private:
  [[nodiscard]] bool passes_content(const Record& record) const;

  FilterOptions options_;
  Literal key_;
  std::vector<Regex> greps_;
  std::vector<Where> wheres_;
};

}  // namespace bark
