#include "append/directory_sink.hpp"
#include "base/time.hpp"
#include "fs/folder.hpp"
#include "partition/stored_log.hpp"
#include "support/actors.hpp"
#include "support/checks.hpp"
#include "support/sample_records.hpp"
#include "support/sweep.hpp"

namespace bark {
namespace {

// With segments of 1 KiB, every second of these batches starts a new one.
constexpr Workload rolling{.batches = 4, .records = 2, .batches_per_sync = 2, .value_bytes = 170};

// A reader runs before the next producer, so it sees the log as the fault left it.
Scenario appending(std::string name, History& history, PartitionId partitions, Workload workload) {
  const Workload each_partition{.batches = partitions};
  return {.name = std::move(name),
          .set_up =
              [=, &history] {
                history = {};
                make_topic("t", partitions, {"segment.bytes=1k"});
                produce_values(history, "t", "first", each_partition);
              },
          .act = [=, &history] { produce_values(history, "t", "victim", workload); },
          .recover =
              [=, &history] {
                for (const LogEntry& entry : read_topic(open_topic("t"))) {
                  history.acknowledged(entry);
                }
                produce_values(history, "t", "next", each_partition);
              },
          .check =
              [&history] {
                check_topic(history, "t");
                check_verifies("t");
              }};
}

// A stopped lock holder may make other producers time out, but must cause no other error.
void produce_unless_busy(History& history, Workload workload) {
  const auto error = error_of([&] { produce_values(history, "t", "other", workload); });
  if (error && error->kind() != ErrorKind::busy) throw Error(*error);
}

// Leaves half of a batch at the end of the log.
void die_in_mid_append(const PartitionPaths& paths) {
  File segment(log_path(paths.folder, list_segment_bases(paths.folder).back()), Access::update);
  BatchBuilder builder;
  builder.add({.value = "this record was never whole"});
  segment.write_at(segment.end(), builder.finish({}).bytes.view().substr(0, 70));
}

// Tries each call in turn until the one that fails is the segment's sync.
void fail_the_data_sync(History& history) {
  for (std::int64_t call = 0;; ++call) {
    simulated_disk().arm({.call = call});
    const auto error = error_of([&] { produce_values(history, "t", "unlucky"); });
    const std::string struck = simulated_disk().disarm().value();
    if (!struck.starts_with("sync") || !struck.ends_with(".log")) continue;
    REQUIRE(error);
    CHECK(std::string_view(error->what()).find("outcome unknown") != std::string_view::npos);
    return;
  }
}

}  // namespace

TEST_CASE("no fault in an append loses an acknowledged record or stops the next producer") {
  History history;
  sweep_faults(
      appending("append", history, 2, {.batches = 4, .records = 3, .batches_per_sync = 3}));
}

TEST_CASE("no fault in a roll loses an acknowledged record or stops the next producer") {
  History history;
  sweep_faults(appending("roll", history, 1, rolling));
}

TEST_CASE("no fault in the recovery from an unfinished append loses a record") {
  History history;
  Scenario scenario = appending("recovery", history, 1, {});
  scenario.set_up = [set_up = scenario.set_up] {
    set_up();
    die_in_mid_append(open_topic("t").paths(0));
    simulated_disk().sync_everything();
  };
  scenario.check = [check = scenario.check] {
    check();
    CHECK(!list_folder(open_topic("t").paths(0).quarantine()).empty());
  };
  sweep_faults(scenario);
}

TEST_CASE("no fault in the rewrite after a failed sync loses a record") {
  History history;
  Scenario scenario = appending("rewrite", history, 1, {});
  scenario.set_up = [&] {
    history = {};
    make_topic("t");
    fail_the_data_sync(history);
  };
  sweep_faults(scenario);
}

TEST_CASE("after a failed sync the mark stays, and readers wait, until the range is rewritten") {
  SimulatedDisk disk;
  History history;
  const PartitionPaths paths = make_topic("t").paths(0);
  fail_the_data_sync(history);
  const LogEnd log_end = find_tail(paths);
  CHECK(log_end.head.synced.end.offset == log_end.end() - 1);
  CHECK(std::ssize(read_topic(open_topic("t"))) == log_end.end().value - 1);
  produce_values(history, "t", "next");
  disk.cut_power(Loss::dropped);
  CHECK(std::ssize(read_topic(open_topic("t"))) == log_end.end().value + 1);
}

TEST_CASE("segment.ms closes a segment that was started with the clock a year ahead") {
  const SimulatedDisk disk;
  History history;
  const PartitionPaths paths = make_topic("t", 1, {"segment.ms=1h"}).paths(0);
  produce_values(history, "t", "ahead");
  constexpr std::int64_t day_ms = 86'400'000;
  File checkpoint_file(paths.head(), Access::update);
  EndCheckpoint checkpoint = read_head(checkpoint_file).value_or(EndCheckpoint{});
  checkpoint.segment_started = wall_time() + 365 * day_ms;
  write_head(checkpoint_file, checkpoint);
  File segment(log_path(paths.folder, {}), Access::update);

  SUBCASE("the file's time shows when it was written") {
    segment.set_modified(wall_time() - day_ms);
    produce_values(history, "t", "next");
    CHECK(list_segment_bases(paths.folder).size() == 2);
  }
  SUBCASE("if that is ahead too, its age counts from the next append") {
    segment.set_modified(checkpoint.segment_started);
    produce_values(history, "t", "next");
    CHECK(list_segment_bases(paths.folder).size() == 1);
    CHECK(read_head(checkpoint_file).value_or(checkpoint).segment_started <= wall_time());
  }
}

TEST_CASE("a writer repairs the summary when a power cut during a roll also lost the checkpoint") {
  SimulatedDisk disk;
  History history;
  const PartitionPaths paths = make_topic("t", 1, {"segment.bytes=1k"}).paths(0);
  produce_values(history, "t", "first", rolling);
  File(paths.head(), Access::update).truncate({});
  File(summary_path(paths.folder, {}), Access::update).write_at({}, "noise");
  produce_values(history, "t", "next");
  check_topic(history, "t");
  check_verifies("t");
}

TEST_CASE("no fault leaves a wrong row in a summary") {
  History history;
  Scenario scenario = appending("summary rows", history, 1, {.batches = 2, .value_bytes = 250'000});
  scenario.set_up = [&] {
    history = {};
    make_topic("t", 1, {"segment.bytes=600k"});
  };
  scenario.recover = [&] { produce_values(history, "t", "next", {.value_bytes = 260'000}); };
  scenario.faults = {Fault::kill, Fault::short_write};
  scenario.cut_recovery_every = 0;
  sweep_faults(scenario);
}

TEST_CASE("a sink's receipts hold through every fault") {
  History history;
  Scenario scenario = appending("receipts", history, 2, {});
  scenario.cut_recovery_every = 0;
  scenario.act = [&] {
    const std::vector<std::string> values{"a", "b", "c", "d", "e"};
    const auto sink = open_directory_sink(simulated_directory(), "t", {.receipts = true});
    for (const std::string& value : values) {
      history.sent("sink", value);
      const Record record{.key = value, .value = value};
      const std::optional<Refusal> refusal = sink->add({&record, 1});
      CHECK(!refusal);
    }
    sink->sync();
    if (simulated_disk().victim_is_dead()) return;
    const std::vector<Receipt> receipts = sink->take_receipts();
    REQUIRE(receipts.size() == values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      history.acknowledged({receipts[index].partition, receipts[index].offset, values[index]});
    }
  };
  sweep_faults(scenario);
}

TEST_CASE(
    "a producer with unsynced records acknowledges none that another's fault has put at risk") {
  History history;
  std::optional<Appender> bystander;
  std::string boot;
  Scenario scenario = appending("beside another producer", history, 1, rolling);
  scenario.faults = {Fault::fail_once, Fault::short_write, Fault::disk_full, Fault::kill};
  scenario.cut_recovery_every = 0;
  const auto append = [&](const std::string& value) {
    history.sent("bystander", value, 0);
    BatchBuilder builder;
    builder.add({.value = value});
    Batch batch = builder.finish({});
    append_batch(*bystander, batch);
  };
  scenario.set_up = [&, set_up = scenario.set_up] {
    set_up();
    const Topic topic = open_topic("t");
    bystander.emplace(topic.paths(0), topic.append_options());
    append("before");
    boot = simulated_disk().boot_id();
  };
  scenario.recover = [&, recover = scenario.recover] {
    if (simulated_disk().boot_id() != boot) bystander.reset();
    const auto finish = [&] {
      append("after");
      bystander->sync();
      for (const char* value : {"before", "after"}) history.acknowledged(value);
    };
    if (const std::optional<Error> error = bystander ? error_of(finish) : std::nullopt) {
      CHECK(std::string_view(error->what()).find("outcome unknown") != std::string_view::npos);
    }
    bystander.reset();
    recover();
  };
  sweep_faults(scenario);
}

TEST_CASE("a producer that is stopped at any call shares the log with another, and with readers") {
  History history;
  sweep_pauses(appending("two producers", history, 1, rolling), [&] {
    check_topic(history, "t");
    check_verifies("t");
    produce_unless_busy(history, rolling);
  });
}

TEST_CASE("a follower that is stopped at any call gets each record once, across rolls") {
  History history;
  Scenario scenario = appending("follower", history, 1, {});
  scenario.act = [&] {
    const Topic topic = open_topic("t");
    StoredLog log(topic.paths(0), ReadLevel::durable);
    const std::unique_ptr<RecordCursor> cursor = log.open({});
    for (int look = 0; look < 3; ++look, log.refresh()) {
      while (cursor->position() < log.bounds().end) {
        for (const Record& record : cursor->next(log.bounds().end)) {
          history.read("follower", {0, record.offset, std::string(record.value.value_or(""))});
        }
      }
    }
  };
  sweep_pauses(scenario, [&] { produce_values(history, "t", "other", rolling); });
}

TEST_CASE("what a reader returns survives a power cut, though its producer never synced") {
  SimulatedDisk disk;
  const Topic topic = make_topic("t");
  BatchBuilder builder;
  builder.add({.value = "unsynced"});
  Batch batch = builder.finish({});
  Appender appender(topic.paths(0), {});
  append_batch(appender, batch);
  const std::vector<LogEntry> seen = read_topic(topic);
  disk.cut_power(Loss::dropped);
  CHECK(seen.size() == 1);
  CHECK((read_topic(topic) == seen));
}

}  // namespace bark
