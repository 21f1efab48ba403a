#include "audit/verify.hpp"
#include "fs/folder.hpp"
#include "jobs/cleanup/cleanup.hpp"
#include "maintain/maintenance.hpp"
#include "partition/stored_log.hpp"
#include "segment/segment_check.hpp"
#include "segment/summary.hpp"
#include "support/actors.hpp"
#include "support/checks.hpp"
#include "support/sample_records.hpp"
#include "support/simulated_disk.hpp"
#include "support/sweep.hpp"
#include "topic/topic_repair.hpp"

namespace bark {
namespace {

// Nine batches of two records, in the segments 0, 6 and 12.
void make_three_segments(History& history) {
  history = {};
  make_topic("t", 1, {"segment.bytes=1k", "retention.ms=1d"});
  produce_values(history, "t", "p", {.batches = 9, .records = 2, .value_bytes = 100});
}

Path segment_file(std::int64_t base) { return log_path(simulated_path("/log/t-0"), {base}); }

void flip_bit(const Path& path, std::int64_t bit) {
  File file(path, Access::update);
  std::string byte = file.read_at({bit / 8}, 1);
  byte.at(0) = static_cast<char>(byte.at(0) ^ (1 << bit % 8));
  file.write_at({bit / 8}, byte);
}

std::vector<Finding> findings_now() { return verify_topic(simulated_directory(), "t").findings; }

std::vector<RepairAction> repair_now(RepairMode mode = RepairMode::mend) {
  std::vector<RepairAction> actions;
  repair_topic(simulated_directory(), "t", mode,
               [&](const RepairAction& action) { actions.push_back(action); });
  return actions;
}

// Repairs, and checks that exactly these offsets are lost and that no offset is reused.
void check_repair_loses(OffsetRange lost, std::vector<LogEntry> before) {
  const Offset end = before.back().offset + 1;
  repair_now();
  check_verifies("t");
  std::erase_if(before, [&](const LogEntry& entry) { return lost.contains(entry.offset); });
  REQUIRE((read_topic(open_topic("t")) == before));
  const PartitionPaths paths = open_topic("t").paths(0);
  CHECK(find_tail(paths).end() == end);
  CHECK(
      (load_state(paths).lost == (lost.empty() ? std::vector<OffsetRange>() : std::vector{lost})));
  CHECK(repair_now().empty());
}

void append_one(Appender& appender, std::string_view value) {
  BatchBuilder builder;
  builder.add({.value = value});
  Batch batch = builder.finish({});
  append_batch(appender, batch);
}

}  // namespace

TEST_CASE("each flipped bit of a segment is one finding, with its file, byte and offsets") {
  SimulatedDisk disk;
  History history;
  make_three_segments(history);
  for (const std::int64_t base : {6, 12}) {
    const std::int64_t size = File(segment_file(base), Access::read).end().value;
    for (std::int64_t bit = 0; bit < size * 8; bit += bit / 8 % (size / 3) < 61 ? 1 : 13) {
      CAPTURE(bit);
      const std::int64_t batch = bit / 8 / (size / 3);
      flip_bit(segment_file(base), bit);
      const std::vector<Finding> findings = findings_now();
      REQUIRE(findings.size() == 1);
      REQUIRE(findings[0].file.native() == segment_file(base).native());
      REQUIRE(findings[0].byte.value_or(FilePosition{-1}).value == batch * size / 3);
      REQUIRE((findings[0].offsets == OffsetRange{{base + 2 * batch}, {base + 2 * batch + 2}}));
      check_fails(ErrorKind::damaged, "damage in",
                  [] { static_cast<void>(read_topic(open_topic("t"))); });
      flip_bit(segment_file(base), bit);
    }
  }
  check_verifies("t");
}

TEST_CASE("repair loses only the batch that has a flipped bit, and keeps its bytes") {
  for (const std::int64_t base : {0, 12}) {
    for (std::int64_t byte = 0; byte < 800; byte += 9) {
      CAPTURE(byte);
      SimulatedDisk disk;
      History history;
      make_three_segments(history);
      const std::vector<LogEntry> before = read_topic(open_topic("t"));
      flip_bit(segment_file(base), byte * 8 + byte % 8);
      const std::string damaged = read_file(segment_file(base)).value_or("");
      const std::int64_t batch_bytes = std::ssize(damaged) / 3;
      const std::int64_t batch = byte / batch_bytes;
      CHECK(repair_now(RepairMode::dry_run).size() == 1);
      CHECK(read_file(segment_file(base)) == damaged);
      check_repair_loses({{base + 2 * batch}, {base + 2 * batch + 2}}, before);
      const Path aside = simulated_path("/log/t-0/bark/quarantine");
      CHECK(read_file(aside / list_folder(aside).at(0)) ==
            damaged.substr(batch * batch_bytes, batch_bytes));
    }
  }
}

TEST_CASE("a segment that is cut or removed is named, and repair uses no offset again") {
  for (const std::int64_t base : {0, 6, 12}) {
    for (const std::int64_t kept : {-1, 0, 1, 2}) {
      CAPTURE(base);
      CAPTURE(kept);
      SimulatedDisk disk;
      History history;
      make_three_segments(history);
      const std::vector<LogEntry> before = read_topic(open_topic("t"));
      File segment(segment_file(base), Access::update);
      segment.truncate({segment.end().value / 3 * std::max<std::int64_t>(kept, 0)});
      if (kept < 0) remove_path(segment.path());
      const OffsetRange lost{{base + 2 * std::max<std::int64_t>(kept, 0)}, {base + 6}};
      REQUIRE(findings_now().size() == 1);
      CHECK((findings_now()[0].offsets == lost));
      if (base == 12) {
        check_fails(ErrorKind::damaged, "bark repair t",
                    [&] { produce_values(history, "t", "q"); });
      }
      check_repair_loses(lost, before);
    }
  }
}

TEST_CASE("batches inside a record are not mistaken for the log's own when a length is damaged") {
  SimulatedDisk disk;
  History history;
  make_topic("inner");
  produce_values(history, "inner", "p", {.batches = 4});
  const Topic topic = make_topic("t");
  Appender appender(topic.paths(0), {});
  append_one(appender, read_file(log_path(simulated_path("/log/inner-0"), {})).value_or(""));
  for (const char* value : {"a", "b", "c"}) append_one(appender, value);
  appender.sync();
  const std::vector<LogEntry> before = read_topic(topic);
  flip_bit(segment_file(0), 11 * 8 + 2);
  check_repair_loses({{0}, {1}}, before);
}

TEST_CASE("metadata that is emptied, flipped or removed is rebuilt, and no record goes") {
  for (const char* name : {"t-0/bark/head", "t-0/bark/state", ".bark/topics/t/topic.json",
                           "t-0/bark/00000000000000000006.summary"}) {
    for (const std::string harm : {"empty", "flip", "remove"}) {
      INFO(harm, " ", std::string(name));
      SimulatedDisk disk;
      History history;
      make_three_segments(history);
      const std::vector<LogEntry> before = read_topic(open_topic("t"));
      const std::string id = open_topic("t").id();
      const Path file = simulated_path("/log") / name;
      if (harm == "empty") File(file, Access::update).truncate({});
      if (harm == "remove") remove_path(file);
      for (std::int64_t byte = 30; harm == "flip" && byte < status_of(file)->size; byte += 4096) {
        flip_bit(file, byte * 8);
      }
      const bool is_harmless = file.name().ends_with(".summary") && harm != "flip";
      CHECK(findings_now().size() == (is_harmless ? 0 : 1));
      check_repair_loses({}, before);
      CHECK(status_of(file).value_or(FileStatus{}).size > 0);
      CHECK(open_topic("t").id() == id);
      CHECK(open_topic("t").settings().values().empty() == (file.name() == "topic.json"));
    }
  }
}

TEST_CASE("a summary row with a valid checksum and wrong totals is a finding") {
  SimulatedDisk disk;
  History history;
  make_three_segments(history);
  const Path folder = simulated_path("/log/t-0");
  std::vector<SummaryRow> rows = read_rows(File(summary_path(folder, {6}), Access::read), {6}, 1);
  ++rows.at(0).end.tally.records;
  replace_summary({folder, {6}}, rows);
  REQUIRE(findings_now().size() == 1);
  CHECK(findings_now()[0].file.native() == summary_path(folder, {6}).native());
  check_repair_loses({}, read_topic(open_topic("t")));
}

TEST_CASE("a segment that is checked in pieces has the same result as in one pass") {
  SimulatedDisk disk;
  History history;
  make_topic("t");
  produce_values(history, "t", "p",
                 {.batches = 130, .batches_per_sync = 130, .value_bytes = 246'000});
  const ExpectedSegment whole{simulated_path("/log/t-0"), {}, {.offset = {130}}};
  CHECK(check_segment(whole, 3).is_perfect);
  CHECK(check_segment(whole, 3).records == 130);
  for (const std::int64_t batch : {0, 64, 129}) {
    const std::int64_t bit =
        (File(segment_file(0), Access::read).end().value / 130 * batch + 99) * 8;
    flip_bit(segment_file(0), bit);
    CHECK((check_segment(whole, 3).damage.at(0).offsets == OffsetRange{{batch}, {batch + 1}}));
    flip_bit(segment_file(0), bit);
  }
}

TEST_CASE("a producer goes on in a new segment when repair has replaced the one it had open") {
  SimulatedDisk disk;
  const Topic topic = make_topic("t");
  Appender appender(topic.paths(0), {});
  for (const char* value : {"a", "b"}) append_one(appender, value);
  appender.sync();
  flip_bit(segment_file(0), 65 * 8);
  repair_now();
  append_one(appender, "c");
  appender.sync();
  CHECK((read_topic(topic) == std::vector<LogEntry>{{0, {1}, "b"}, {0, {2}, "c"}}));
}

TEST_CASE("a producer does not acknowledge records that repair truncated") {
  SimulatedDisk disk;
  const Topic topic = make_topic("t");
  Appender appender(topic.paths(0), {});
  append_one(appender, "a");
  appender.sync();
  append_one(appender, "b");
  File(segment_file(0), Access::update).truncate({5});
  repair_now();
  check_fails(ErrorKind::failure, "outcome unknown", [&] { appender.sync(); });
}

TEST_CASE("a repair that is cut short and run again ends as one that was not") {
  History history;
  std::vector<LogEntry> expected;
  const auto set_up = [&] {
    make_three_segments(history);
    expected = read_topic(open_topic("t"));
    flip_bit(segment_file(0), 400 * 8);
    remove_path(segment_file(6));
    File(segment_file(12), Access::update).truncate({600});
    remove_path(simulated_path("/log/t-0/bark/state"));
    flip_bit(simulated_path("/log/.bark/topics/t/topic.json"), 240);
    simulated_disk().sync_everything();
    std::erase_if(expected, [](const LogEntry& entry) {
      const std::int64_t offset = entry.offset.value;
      return offset / 2 == 1 || offset / 6 == 1 || offset >= 16;
    });
  };
  const auto check = [&] {
    check_verifies("t");
    REQUIRE((read_topic(open_topic("t")) == expected));
    const PartitionPaths paths = open_topic("t").paths(0);
    REQUIRE((load_state(paths).lost ==
             std::vector<OffsetRange>{{{2}, {4}}, {{6}, {12}}, {{16}, {18}}}));
    REQUIRE(find_tail(paths).end() == Offset{18});
    REQUIRE(list_folder(paths.quarantine()).size() == 2);
  };
  const auto repair = [] { repair_now(); };
  sweep_faults({.name = "repair",
                .set_up = set_up,
                .act = repair,
                .recover = repair,
                .check = check,
                .cut_recovery_every = 100});
}

TEST_CASE("a repair of an archived segment can be cut short anywhere, and run again") {
  std::vector<LogEntry> expected;
  const auto set_up = [&] {
    History history;
    const Topic topic = make_topic("t", 1, {"segment.bytes=1k", "archive.dir=/cold"});
    produce_values(history, "t", "p", {.batches = 4, .records = 2, .value_bytes = 100});
    clean_up(topic, 0, JobMode::apply, [](const CleanupStep&) {});
    expected = read_topic(topic);
    expected.erase(expected.begin(), expected.begin() + 2);
    flip_bit(log_path(load_state(topic.paths(0)).archive, {}), 100 * 8);
    simulated_disk().sync_everything();
  };
  const auto check = [&] {
    check_verifies("t");
    REQUIRE((read_topic(open_topic("t")) == expected));
  };
  const auto repair = [] { repair_now(); };
  sweep_faults({.name = "repair in the archive",
                .set_up = set_up,
                .act = repair,
                .recover = repair,
                .check = check,
                .cut_recovery_every = 0});
}

TEST_CASE("verify raises no alarm, at whichever of its calls the log is written and maintained") {
  History history;
  const Scenario scenario{.name = "verify",
                          .set_up = [&] { make_three_segments(history); },
                          .act = [] { check_verifies("t"); },
                          .check = [] { check_verifies("t"); }};
  const auto begin_job = [&] {
    produce_values(history, "t", "other", {.batches = 2, .value_bytes = 600});
    return Maintenance::begin(open_topic("t").paths(0));
  };
  sweep_pauses(scenario, [&] {
    Maintenance job = begin_job();
    job.change_state([](PartitionState& state) { state.log_start = {13}; });
    job.remove_passed_segments();
  });
  sweep_pauses(scenario, [&] {
    Maintenance job = begin_job();
    SegmentDraft merged({job.paths().folder, {}});
    merged.cover_until(job.roll().segment);
    job.replace(merged, {});
  });
}

}  // namespace bark
