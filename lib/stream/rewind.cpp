#include "stream/rewind.hpp"

#include <algorithm>

namespace bark {
namespace {

// The offset of the match that has `skipped` others before it in the range.
Offset offset_of_match(PartitionLog& log, OffsetRange range, std::int64_t skipped,
                       const ReadRules& rules) {
  FilteredReader reader(log, rules, range);
  for (Records records = reader.next(); !records.empty(); records = reader.next()) {
    if (skipped < std::ssize(records)) return records[skipped].offset;
    skipped -= std::ssize(records);
  }
  return range.end;
}

}  // namespace

Rewound rewind(PartitionLog& log, std::int64_t wanted, const ReadRules& rules) {
  constexpr std::int64_t first_search_step = 2048;
  Rewound found{log.bounds().end};
  std::int64_t step = rules.filter.tests_content() ? std::max(wanted, first_search_step) : wanted;
  while (found.records < wanted && found.offset > log.bounds().begin) {
    step = std::min(step, found.offset - log.bounds().begin);
    const OffsetRange slice{found.offset - step, found.offset};
    const std::int64_t matches = count_matches(log, slice, rules);
    const std::int64_t surplus = matches - (wanted - found.records);
    if (surplus > 0) return {offset_of_match(log, slice, surplus, rules), wanted};
    found = {slice.begin, found.records + matches};
    step *= 2;
  }
  return found;
}

}  // namespace bark
