// Each way of writing through the journal, with every fault at every call.
#include "support/sweep.hpp"

#include <algorithm>

#include "append/topic_appenders.hpp"
#include "audit/verify.hpp"
#include "group/offsets/pending.hpp"
#include "jobs/cleanup/cleanup.hpp"
#include "jobs/produce/produce.hpp"
#include "jobs/produce/sinks.hpp"
#include "journal/client_transaction.hpp"
#include "support/actors.hpp"
#include "support/checks.hpp"
#include "support/format_one.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

using Values = std::vector<std::string>;

void produce_through(ProduceTarget target, ProduceOptions options) {
  options.all_or_nothing = target.sink.atomic || target.sink.expectation;
  const ProduceSinks sinks(simulated_directory(), std::move(target));
  produce(options, sinks.destinations(nullptr), simulated_context());
}

// Sorted, and without the values of produce_values().
Values stored_in(const std::vector<std::string>& topics) {
  Values values;
  for (const std::string& topic : topics) {
    for (const LogEntry& entry : read_topic(open_topic(topic))) {
      if (!entry.value.starts_with("other")) values.push_back(entry.value);
    }
  }
  std::ranges::sort(values);
  return values;
}

void finish_all_work() {
  finish_pending_work(
      simulated_directory(), [](const TopicRef&) { return true; }, IfRunning::skip);
}

// A power cut may tear `head`, which only a writer rebuilds.
void check_verifies_after_recovery(std::string_view name) {
  const Topic topic = open_topic(name);
  for (PartitionId id = 0; id < topic.partitions(); ++id)
    Appender(topic.paths(id)).recover_and_sync();
  check_verifies(name);
}

void check_journal_is_empty() { REQUIRE(list_journal(simulated_path("/log")).empty()); }

const Values atomic_values{"a1", "a2", "a3", "b1"};

void produce_atomically(std::optional<std::string> once_id = {}) {
  ProduceOptions options{.input = {.envelopes = true, .keep_topic = true}};
  for (const std::string& value : atomic_values) {
    options.values.push_back(format(R"({{"topic":"{}","payload":"{}"}})", value[0], value));
  }
  produce_through({.topic = "a",
                   .sink = {.batch_bytes = 1, .atomic = true, .many_topics = true},
                   .once_id = std::move(once_id)},
                  options);
}

// What the victim was told, and what any reader has seen, must hold from then on.
struct AtomicRun {
  bool must_be_stored = false;
  bool must_be_absent = false;

  Scenario scenario(std::string name, const std::function<void()>& recover) {
    return {.name = std::move(name),
            .set_up =
                [this] {
                  *this = {};
                  make_topic("a", 2);
                  make_topic("b");
                },
            .act = [this] { act(); },
            .recover =
                [this, recover] {
                  look();
                  recover();
                },
            .check = [this] { check(); },
            .cut_recovery_every = 150};
  }

  void act() {
    const std::optional<Error> error = error_of([] { produce_atomically(); });
    if (!simulated_disk().victim_is_dead()) {
      must_be_absent = error && error->message().text().ends_with("nothing was stored");
      must_be_stored = !error || error->code() == ErrorCode::decided_but_unfinished;
    }
    if (error) throw Error(*error);
  }
  void look() { must_be_stored = !stored_in({"a", "b"}).empty() || must_be_stored; }
  void check() {
    const Values stored = stored_in({"a", "b"});
    REQUIRE((stored == atomic_values ? !must_be_absent : stored.empty() && !must_be_stored));
    must_be_stored = !stored.empty();
    check_verifies_after_recovery("a");
    check_verifies_after_recovery("b");
  }
};

void sweep_once(const std::string& name, PartitionId partitions, const ProduceTarget& target,
                const ProduceOptions& options, const Values& expected) {
  History history;
  sweep_faults({.name = name,
                .set_up =
                    [&] {
                      history = {};
                      make_topic("t", partitions);
                      make_topic("dead");
                    },
                .act = [&] { produce_through(target, options); },
                .recover =
                    [&] {
                      if (!target.sink.expectation) produce_values(history, "t", "other");
                      produce_through(target, options);
                    },
                .check =
                    [&] {
                      REQUIRE(stored_in({"t", "dead"}) == expected);
                      check_verifies_after_recovery("t");
                    },
                .cut_recovery_every = 150});
}

Batch one_record(const std::string& value, const BatchOptions& options) {
  BatchBuilder builder;
  builder.add({.timestamp = Timestamp{1}, .value = value});
  return builder.finish(options);
}

void append_to(std::string_view topic, Batch batch) {
  TopicAppenders appenders(open_topic(topic));
  appenders.append(0, batch);
  appenders.sync();
}

// Producer 7 writes "a" to a, "b" to b, and an offset of 1 for group g in the topic `in`.
void begin_client_transaction(Duration timeout) {
  History history;
  const Topic in = make_topic("in");
  produce_values(history, "in", "source");
  add_to_transaction(simulated_directory(), {7, 0, timeout},
                     {{TopicRef::of(make_topic("a"))}, {TopicRef::of(make_topic("b"))}},
                     {{"g", TopicRef::of(in), 0, Offset{1}}});
  for (const std::string topic : {"a", "b"}) {
    append_to(topic, one_record(topic, {.producer = {7, 0, 0}, .role = BatchRole::transactional}));
  }
}

std::optional<Offset> offset_of_g() {
  const std::vector<GroupPosition> positions =
      Group(simulated_directory(), "g").positions(open_topic("in"));
  return positions.empty() ? std::nullopt : positions[0].committed;
}

}  // namespace

TEST_CASE("after any fault and a cleanup, all of an atomic input is stored or none") {
  AtomicRun run;
  sweep_faults(run.scenario("atomic", [] {
    finish_all_work();
    check_journal_is_empty();
  }));
}

TEST_CASE("after any fault, the next writer of each partition finishes an atomic input") {
  AtomicRun run;
  Scenario scenario = run.scenario("atomic, then writers", [] {
    produce_through({"a"}, {.values = {"other", "other"}});
    produce_through({"b"}, {.values = {"other"}});
  });
  scenario.cut_recovery_every = 0;  // a writer only warns if it cannot finish another's work
  sweep_faults(scenario);
}

TEST_CASE("a reader, a cleanup and a writer may run at any call of an atomic writer") {
  AtomicRun run;
  sweep_pauses(run.scenario("atomic, beside others", finish_all_work), [&] {
    run.look();
    finish_all_work();
    for (const Finding& finding : verify_topic(simulated_directory(), "a").findings) {
      FAIL(finding.describe());
    }
    const auto error = error_of([] { produce_through({"b"}, {.values = {"other"}}); });
    REQUIRE((!error || error->kind() == ErrorKind::busy));
  });
}

TEST_CASE("through any fault, running the same command again stores an input once") {
  const Values values{"1", "2", "3", "4"};
  const ProduceTarget target{.topic = "t", .sink = {.batch_bytes = 1}, .once_id = "id"};
  SUBCASE("in one partition") { sweep_once("once", 1, target, {.values = values}, values); }
  SUBCASE("in several") { sweep_once("once, staged", 2, target, {.values = values}, values); }
  SUBCASE("with dead letters") {
    ProduceTarget parking = target;
    parking.dead_letter_topic = "dead";
    sweep_once("once, with dead letters", 1, parking,
               {.values = {"k:1", "2", "k:3"},
                .input = {.key_delimiter = ":"},
                .on_bad_line = OnBadLine::park},
               {"1", "2", "3"});
  }
  SUBCASE("with an expectation, which is not tested again") {
    ProduceTarget conditional = target;
    conditional.sink.expectation = Expectation{.offset = Offset{0}};
    sweep_once("once, conditional", 1, conditional, {.values = values}, values);
  }
  SUBCASE("atomically") {
    ProduceTarget atomic = target;
    atomic.sink.atomic = true;
    sweep_once("once, atomic", 2, atomic, {.values = values}, values);
  }
}

TEST_CASE("a trim between a fault and the next run does not bring records back") {
  const auto run = [] {
    produce_through({.topic = "t", .sink = {.batch_bytes = 1}, .once_id = "id"},
                    {.values = {"1", "2", "3"}});
  };
  Values trimmed;
  sweep_faults({.name = "once, then trim",
                .set_up =
                    [&] {
                      make_topic("t");
                      trimmed.clear();
                    },
                .act = run,
                .recover =
                    [&] {
                      Appender(open_topic("t").paths(0)).recover_and_sync();
                      for (const std::string& value : stored_in({"t"})) trimmed.push_back(value);
                      trim(open_topic("t"), 0, Offset{std::ssize(trimmed)});
                      run();
                    },
                .check =
                    [&] {
                      Values all = trimmed;
                      for (const std::string& value : stored_in({"t"})) all.push_back(value);
                      REQUIRE(all == Values{"1", "2", "3"});
                    },
                .cut_recovery_every = 0});
}

TEST_CASE(
    "through any fault, a client's records and offsets are committed together or not at all") {
  Outcome outcome = Outcome::commit;
  SUBCASE("commit") {}
  SUBCASE("abort") { outcome = Outcome::abort; }
  sweep_faults({.name = "client transaction",
                .set_up = [] { begin_client_transaction(std::chrono::hours(1)); },
                .act =
                    [&] {
                      end_transaction(simulated_directory(), 7, outcome);
                      finish_all_work();
                    },
                .recover =
                    [&] {
                      end_transaction(simulated_directory(), 7, outcome);
                      finish_all_work();
                    },
                .check =
                    [&] {
                      const bool commits = outcome == Outcome::commit;
                      REQUIRE(stored_in({"a", "b"}) == (commits ? Values{"a", "b"} : Values{}));
                      REQUIRE((offset_of_g() == Offset{1}) == commits);
                      REQUIRE(
                          StoredLog(open_topic("b").paths(0), ReadLevel::durable).bounds().end ==
                          Offset{2});
                      check_verifies_after_recovery("a");
                    },
                .cut_recovery_every = 150});
}

TEST_CASE("a client's transaction stays open until its deadline, and then any writer aborts it") {
  const SimulatedDisk disk;
  begin_client_transaction(std::chrono::hours(1));
  produce_through({"a"}, {.values = {"early"}});
  finish_all_work();
  CHECK(stored_in({"a"}).empty());
  check_verifies_after_recovery("a");

  const auto clock = std::exchange(simulated_context().now, [] { return wall_time() + 7'200'000; });
  produce_through({"a"}, {.values = {"late"}});
  CHECK(stored_in({"a", "b"}) == Values{"early", "late"});
  CHECK_FALSE(end_transaction(simulated_directory(), 7, Outcome::commit));
  check_fails(ErrorKind::busy, "not yet finished", [] {
    add_to_transaction(simulated_directory(), {7, 1}, {}, {});
  });
  finish_all_work();
  simulated_context().now = clock;
  CHECK(StoredLog(open_topic("b").paths(0), ReadLevel::durable).bounds().end == Offset{2});
  CHECK_FALSE(offset_of_g());
  check_journal_is_empty();
}

TEST_CASE("through any fault, a chunk that a pipe of format 1 left pending is finished once") {
  const auto leave_chunk = [] {
    History history;
    const Topic in = make_topic("in");
    produce_values(history, "in", "source");
    const GroupOffsets offsets(Group(simulated_directory(), "g"), in);
    PendingChunk chunk{Offset{1}, "a", make_topic("a").id(), 77};
    chunk.partitions[0].batches.push_back(one_record("1", {.producer = {77, 0, 5}}));
    chunk.partitions[0].batches.push_back(one_record("2", {.producer = {77, 0, 6}}));
    save_old_chunk(PendingFile(offsets.folder(), 0), chunk);
    append_to("a", one_record("1", {.producer = {77, 0, 5}}));
    simulated_disk().sync_everything();
  };
  sweep_faults({.name = "format 1 chunk",
                .set_up = leave_chunk,
                .act = finish_all_work,
                .recover = finish_all_work,
                .check =
                    [] {
                      REQUIRE(stored_in({"a"}) == Values{"1", "2"});
                      REQUIRE(offset_of_g() == Offset{1});
                    },
                .cut_recovery_every = 0});
}

}  // namespace bark
