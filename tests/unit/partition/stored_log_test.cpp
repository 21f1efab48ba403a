#include "partition/stored_log.hpp"

#include "fs/folder.hpp"
#include "partition/appender.hpp"
#include "partition/create.hpp"
#include "segment/summary.hpp"
#include "support/checks.hpp"
#include "support/random.hpp"
#include "support/sample_records.hpp"
#include "support/scratch.hpp"

namespace bark {
namespace {

// Several segments of several rows each, with tombstones and with timestamps out of order.
struct FilledPartition {
  ScratchFolder scratch;
  TestContext test;
  PartitionPaths paths{test.context.path(scratch.path().native()) / "t-0", "t", "id", 0,
                       [] { return true; }};
  Random random;
  std::vector<OwnedRecord> model;

  FilledPartition() {
    create_partition(paths);
    append(60);
  }

  void append(int batches) {
    Appender appender(paths, {.segment_bytes = mib});
    for (; batches > 0; --batches) {
      std::vector<OwnedRecord> records;
      for (std::int64_t left = random.between(1, 12); left > 0; --left) {
        const std::int64_t offset = std::ssize(model);
        OwnedRecord record{{offset}, {offset * 10 + random.between(0, 300)}, "key"};
        if (!random.one_in(6)) record.value = std::string(random.between(0, 20'000), 'v');
        records.push_back(model.emplace_back(record));
      }
      Batch batch = batch_of(records);
      append_batch(appender, batch);
    }
    appender.sync();
  }

  void check_against_model() {
    StoredLog log(paths, ReadLevel::durable);
    REQUIRE((log.bounds() == OffsetRange{{0}, {std::ssize(model)}}));
    for (int round = 0; round < 25; ++round) {
      const std::int64_t begin = random.between(0, std::ssize(model));
      const OffsetRange range{{begin}, {random.between(begin, std::ssize(model))}};
      const std::vector<OwnedRecord> wanted(model.begin() + begin, model.begin() + range.end.value);
      CHECK((records_of(log, range) == wanted));
      CHECK(log.count(range).records == std::ssize(wanted));
      CHECK(log.count(range).tombstones ==
            std::ranges::count(wanted, false,
                               [](const OwnedRecord& record) { return record.value.has_value(); }));
      check_times(log, {{begin * 10}, {begin * 10 + random.between(0, 200)}});
    }
  }

  void check_times(StoredLog& log, TimeRange times) const {
    const std::vector<OffsetRange> parts = log.narrow(log.bounds(), times);
    std::int64_t covered = 0;
    for (const OffsetRange part : parts) covered += part.end - part.begin;
    CHECK(covered < std::ssize(model) / 2);
    Offset first = log.bounds().end;
    for (const OwnedRecord& record : model) {
      if (record.timestamp >= times.begin) first = std::min(first, record.offset);
      if (!times.contains(record.timestamp)) continue;
      CHECK(std::ranges::any_of(parts,
                                [&](OffsetRange part) { return part.contains(record.offset); }));
    }
    CHECK(log.offset_at(times.begin) == first);
  }
};

}  // namespace

TEST_CASE("ranges, counts and times agree with a plain list of the records") {
  FilledPartition partition;
  CHECK(list_segment_bases(partition.paths.folder).size() >= 3);
  partition.check_against_model();
  CHECK(partition.test.reporter.warnings.empty());
}

TEST_CASE("summaries that are removed, cut, padded or scrambled change no result") {
  FilledPartition partition;
  for (int round = 0; round < 4; ++round) {
    int kind = round;
    for (const Offset base : list_segment_bases(partition.paths.folder)) {
      File summary(summary_path(partition.paths.folder, base), Access::ensure);
      const std::int64_t size = summary.end().value;
      if (kind % 4 == 0) remove_path(summary.path());
      if (kind % 4 == 1) summary.truncate({size / 2});
      if (kind % 4 == 2) summary.write_at({size}, std::string(200, '\0'));
      if (kind % 4 == 3) summary.write_at({size / 3}, partition.random.bytes(size / 3));
      ++kind;
    }
    partition.check_against_model();
  }
}

TEST_CASE("a writer rebuilds the summary of the segment that it appends to") {
  FilledPartition partition;
  const Offset active = list_segment_bases(partition.paths.folder).back();
  remove_path(summary_path(partition.paths.folder, active));
  partition.append(40);
  CHECK_FALSE(repair_closed_summary({partition.paths.folder, active}));
  partition.check_against_model();
}

TEST_CASE("a reader keeps to its bounds until it refreshes, and then crosses new segments") {
  FilledPartition partition;
  StoredLog log(partition.paths, ReadLevel::written);
  const Offset end = log.bounds().end;
  const std::unique_ptr<RecordCursor> cursor = log.open(end - 1);
  partition.append(40);
  CHECK(cursor->next(end).size() == 1);
  CHECK(cursor->next(end).empty());
  log.refresh();
  std::int64_t next = end.value;
  while (cursor->position() < log.bounds().end) {
    for (const Record& record : cursor->next(log.bounds().end)) {
      CHECK(OwnedRecord::of(record) == partition.model.at(next++));
    }
  }
  CHECK(next == std::ssize(partition.model));
}

}  // namespace bark
