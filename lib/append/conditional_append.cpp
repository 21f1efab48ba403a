#include "append/conditional_append.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "append/partitioner.hpp"
#include "partition/stored_log.hpp"

namespace bark {
namespace {

constexpr std::int64_t search_step = 4096;

// Records that a failed sync hides from readers count for the condition, so make them visible.
void recover_held_back_records(StoredLog& log) {
  if (!log.log_end().head.failed_sync) return;
  recover_failed_sync(log.paths());
  log.refresh();
}

// Tracks a key's newest record in one partition. A record of an open transaction counts.
class KeySearch {
 public:
  KeySearch(const Topic& topic, PartitionId partition, std::string_view key)
      : log_(topic.paths(partition), ReadLevel::written, ReadUpTo::log_end), key_(key) {
    recover_held_back_records(log_);
    search_from(Offset{0});
  }

  [[nodiscard]] const StoredLog& log() const { return log_; }
  [[nodiscard]] std::optional<Offset> newest() const { return newest_; }
  [[nodiscard]] Timestamp newest_time() const { return newest_time_; }

  // Returns false, without appending, if `still_applies` returns false under the append lock.
  bool append(TopicAppenders& appenders, Batch& batch, std::optional<Offset> expected,
              const std::function<bool()>& still_applies) {
    // If many records arrived since the search, release the lock and catch up first. The threshold
    // grows with each try, so that a fast writer cannot starve this one.
    for (int tries = 1; newest_ == expected; ++tries) {
      bool applies = true;
      const auto holds = [&](Offset end) {
        if (end - log_.bounds().end > search_step * tries * tries) return false;
        if (end != log_.bounds().end) catch_up();
        applies = still_applies();
        return applies && newest_ == expected;
      };
      if (batch.tally.records == 0 || appenders.append_if(log_.id(), batch, holds)) return true;
      if (!applies) return false;
      catch_up();
    }
    fail(ErrorKind::conflict, "expected {} for key {} in {}, but {}; nothing was stored",
         expected ? format("offset {}", *expected) : "no record", quote(key_), log_.describe(),
         newest_ ? format("its newest is at offset {}", *newest_) : "it has none");
  }

 private:
  void catch_up() {
    const Offset searched = log_.bounds().end;
    log_.refresh();
    search_from(searched);
  }

  // Searches backwards, in steps that double.
  void search_from(Offset lowest) {
    const std::optional<Offset> known = newest_;
    Offset end = log_.bounds().end;
    lowest = std::max(lowest, log_.bounds().begin);
    for (std::int64_t step = search_step; newest_ == known && end > lowest; step *= 2) {
      const Offset begin = end - std::min(step, end - lowest);
      const std::unique_ptr<RecordCursor> cursor = log_.open(begin);
      while (cursor->position() < end) {
        for (const Record& record : cursor->next(end)) {
          if (record.key != key_) continue;
          newest_ = record.offset;
          newest_time_ = record.timestamp;
        }
      }
      end = begin;
    }
  }

  StoredLog log_;
  std::string_view key_;
  std::optional<Offset> newest_;
  Timestamp newest_time_;
};

// The key's partition under each partition count that the topic may have had, latest first.
std::vector<PartitionId> partitions_of_key_over_time(std::string_view key, const TopicFile& topic) {
  std::vector<PartitionId> placements = topic.partition_history;
  if (placements.empty()) {
    placements.resize(topic.partitions);
    std::iota(placements.begin(), placements.end(), 1);
  }
  for (PartitionId& each : placements) each = partition_of_key(key, each);
  placements.erase(std::unique(placements.begin(), placements.end()), placements.end());
  std::ranges::reverse(placements);
  return placements;
}

// Returns the search of the partition with the key's newest record, or else of its current one.
std::unique_ptr<KeySearch> find_key(const Topic& topic, std::string_view key) {
  const std::vector<PartitionId> placements = partitions_of_key_over_time(key, topic.file());
  std::set<PartitionId> searched{placements.front()};
  auto best = std::make_unique<KeySearch>(topic, placements.front(), key);
  for (auto next = placements.begin() + 1; next != placements.end(); ++next) {
    // If the key moved away from a partition and back, its record there may be older than
    // another's.
    const bool came_back = !topic.file().partition_history.empty() &&
                           std::find(next, placements.end(), best->log().id()) != placements.end();
    if (best->newest() && !came_back) break;
    if (!searched.insert(*next).second) continue;
    auto other = std::make_unique<KeySearch>(topic, *next, key);
    if (other->newest() && (!best->newest() || other->newest_time() > best->newest_time())) {
      best = std::move(other);
    }
  }
  return best;
}

}  // namespace

void append_expecting(TopicAppenders& appenders, PartitionId partition, Batch& batch,
                      const Expectation& expectation, const BeforeAppend& before_append) {
  before_append(partition);
  if (expectation.key) {
    KeySearch(appenders.topic(), partition, *expectation.key)
        .append(appenders, batch, expectation.offset, [] { return true; });
    return;
  }
  StoredLog log(appenders.topic().paths(partition), ReadLevel::written, ReadUpTo::log_end);
  recover_held_back_records(log);
  Offset found;
  const auto holds = [&](Offset end) { return (found = end) == expectation.offset; };
  if (batch.tally.records == 0 ? holds(log.bounds().end)
                               : appenders.append_if(partition, batch, holds))
    return;
  fail(ErrorKind::conflict,
       "expected the next offset of {} to be {}, but it is {}; nothing was stored", log.describe(),
       expectation.offset.value_or(Offset{}), found);
}

PartitionId append_expecting_key(TopicAppenders& appenders, Batch& batch, std::string_view key,
                                 std::optional<Offset> expected,
                                 const BeforeAppend& before_append) {
  Topic latest = appenders.topic();
  const auto has_not_grown = [&] {
    latest.refresh();
    return latest.partitions() == appenders.topic().partitions();
  };
  while (true) {
    if (!has_not_grown()) {
      latest.prepare_to_write();
      appenders.update(latest);
    }
    const std::unique_ptr<KeySearch> search = find_key(appenders.topic(), key);
    before_append(search->log().id());
    if (search->append(appenders, batch, expected, has_not_grown)) return search->log().id();
  }
}

void check_holds_for_new_topic(std::string_view topic, const Expectation& expectation) {
  if (expectation.key && expectation.offset) {
    fail(ErrorKind::conflict,
         "expected offset {} for key {} in {}, but it has none, as there is no such topic; nothing "
         "was stored",
         *expectation.offset, quote(*expectation.key), quote(topic));
  }
  if (expectation.offset > Offset{0}) {
    fail(ErrorKind::conflict,
         "expected the next offset of {} to be {}, but it is 0, as there is no such topic; nothing "
         "was stored",
         quote(topic), expectation.offset.value_or(Offset{}));
  }
}

}  // namespace bark
