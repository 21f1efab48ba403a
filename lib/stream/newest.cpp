#include "stream/newest.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

#include "stream/merge.hpp"

namespace bark {
namespace {

// Up to this many records are chosen by remembering the last offsets of the merge. More are chosen
// by dropping the surplus, which takes no memory, but needs a second count.
constexpr std::int64_t max_remembered_offsets = 100'000;

// Calls `visit` with each merged record's offset and its partition's range, until it returns false.
template <class Visit>
void for_each_merged(std::span<LogRange> parts, const ReadRules& rules, const Budget& budget,
                     Visit visit) {
  std::deque<FilteredReader> readers;
  std::vector<FilteredReader*> inputs;
  std::map<std::string_view, std::map<PartitionId, OffsetRange*>> ranges;
  for (LogRange& part : parts) {
    if (part.range.empty()) continue;
    inputs.push_back(&readers.emplace_back(*part.log, rules, part.range));
    ranges[part.log->topic()][part.log->id()] = &part.range;
  }
  Merge merge(inputs, budget);
  while (const std::optional<TopicRecords> run = merge.next()) {
    const std::map<PartitionId, OffsetRange*>& of_topic = ranges.at(run->topic);
    for (const Record& record : run->records) {
      if (!visit(record.offset, *of_topic.at(record.partition))) return;
    }
    if (rules.on_idle) rules.on_idle();
  }
}

// If compaction has removed records since they were counted, too few are left after the drop. It
// is then repeated with a surplus that is smaller by that many.
void drop_surplus(std::span<LogRange> parts, std::int64_t wanted, std::int64_t surplus,
                  const ReadRules& rules, const Budget& budget) {
  std::vector<OffsetRange> whole;
  whole.reserve(parts.size());
  for (const LogRange& part : parts) whole.push_back(part.range);
  while (surplus > 0) {
    for_each_merged(parts, rules, budget,
                    [count = surplus](Offset offset, OffsetRange& range) mutable {
                      range.begin = offset + 1;
                      return --count > 0;
                    });
    std::int64_t left = 0;
    for (const LogRange& part : parts) left += count_matches(*part.log, part.range, rules);
    if (left >= wanted) return;
    surplus -= wanted - left;
    for (std::size_t index = 0; index < parts.size(); ++index) parts[index].range = whole[index];
  }
}

void keep_last_offsets(std::span<LogRange> parts, std::int64_t wanted, const ReadRules& rules,
                       const Budget& budget) {
  std::deque<std::pair<Offset, OffsetRange*>> last;
  for_each_merged(parts, rules, budget, [&](Offset offset, OffsetRange& range) {
    last.emplace_back(offset, &range);
    if (std::ssize(last) > wanted) {
      last.front().second->begin = last.front().first + 1;
      last.pop_front();
    }
    return true;
  });
  // Each range starts at its first match, so that the reader need not search for it again.
  for (LogRange& part : parts) part.range.begin = part.range.end;
  for (const auto& [offset, range] : last) range->begin = std::min(range->begin, offset);
}

}  // namespace

void keep_newest(std::span<LogRange> parts, std::int64_t wanted, std::int64_t counted,
                 const ReadRules& rules, const Budget& budget) {
  if (counted <= wanted) return;
  try {
    if (wanted > max_remembered_offsets)
      return drop_surplus(parts, wanted, counted - wanted, rules, budget);
    keep_last_offsets(parts, wanted, rules, budget);
  } catch (const Error& error) {
    // The reader will report the damage, after it has returned the records before it.
    if (error.kind() != ErrorKind::damaged) throw;
  }
}

}  // namespace bark
