#include "topic/conditional_append.hpp"

#include "partition/stored_log.hpp"

namespace bark {
namespace {

constexpr std::int64_t few_offsets = 4096;

// Searches backwards, in steps that double.
std::optional<Offset> newest_offset_of(StoredLog& log, std::string_view key, Offset least) {
  std::optional<Offset> newest;
  Offset end = log.bounds().end;
  least = std::max(least, log.bounds().begin);
  for (std::int64_t step = few_offsets; !newest && end > least; step *= 2) {
    const Offset begin = end - std::min(step, end - least);
    const std::unique_ptr<RecordCursor> cursor = log.open(begin);
    while (cursor->position() < end) {
      for (const Record& record : cursor->next(end)) {
        if (record.key == key) newest = record.offset;
      }
    }
    end = begin;
  }
  return newest;
}

[[noreturn]] void fail_key_conflict(const StoredLog& log, std::string_view key,
                                    std::optional<Offset> expected, std::optional<Offset> found) {
  fail(Fault::conflict, "expected {} for key {} in {}, but {}; nothing was stored",
       expected ? format("offset {}", *expected) : "no record", quote(key), log.describe(),
       found ? format("its newest is at offset {}", *found) : "it has none");
}

}  // namespace

void append_expecting(TopicAppenders& appenders, PartitionId partition, Batch& batch,
                      const Expectation& expectation) {
  const Topic& topic = appenders.topic();
  StoredLog log(topic.place(partition), ReadLevel::written, topic.directory().reporter());
  const auto append_if = [&](const std::function<bool(Offset)>& condition) {
    return batch.tally.records == 0 ? condition(log.bounds().end)
                                    : appenders.append_if(partition, batch, condition);
  };
  if (!expectation.key) {
    Offset found;
    if (append_if([&](Offset end) { return (found = end) == expectation.offset; })) return;
    fail(Fault::conflict,
         "expected the next offset of {} to be {}, but it is {}; nothing was stored",
         log.describe(), expectation.offset.value_or(Offset{}), found);
  }

  const std::string& key = *expectation.key;
  std::optional<Offset> newest = newest_offset_of(log, key, Offset{0});
  const auto catch_up = [&] {
    const Offset searched = log.bounds().end;
    log.refresh();
    if (const std::optional<Offset> newer = newest_offset_of(log, key, searched)) newest = newer;
  };
  // After a few tries, a writer who is always far ahead has to wait for us.
  for (int tries = 1; newest == expectation.offset; ++tries) {
    const auto still_holds = [&](Offset end) {
      if (end - log.bounds().end > few_offsets * tries * tries) return false;
      if (end != log.bounds().end) catch_up();
      return newest == expectation.offset;
    };
    if (append_if(still_holds)) return;
    catch_up();
  }
  fail_key_conflict(log, key, expectation.offset, newest);
}

}  // namespace bark
