#include "topic/lifecycle.hpp"

#include <cstdlib>

#include "audit/verify.hpp"
#include "fs/folder.hpp"
#include "support/actors.hpp"
#include "support/checks.hpp"
#include "support/sample_records.hpp"
#include "support/simulated_disk.hpp"
#include "support/sweep.hpp"

namespace bark {
namespace {

void grow_with_schema() {
  change_topic(simulated_directory(), "t", [](const Topic& topic, TopicFile& file) {
    if (file.partitions == 2) return;
    file.partitions = 2;
    file.settings.assign("segment.bytes=1m");
    add_schema_version(topic, file, "true");
  });
}

void check_whole_topic(History& history) {
  check_topic(history, "t");
  check_verifies("t");
}

}  // namespace

TEST_CASE("a create that is cut short leaves no topic or a whole one, and the next one succeeds") {
  History history;
  const auto create_and_produce = [&] {
    make_topic("t", 2);
    produce_values(history, "t", "p", {.batches = 2});
  };
  sweep_faults({.name = "create",
                .set_up = [&] { history = {}; },
                .act = create_and_produce,
                .recover = create_and_produce,
                .check = [&] { check_whole_topic(history); },
                .cut_recovery_every = 24});
}

TEST_CASE("a reader finds no topic or a whole one, at whichever call its creator is paused") {
  sweep_pauses({.name = "create beside a reader",
                .set_up = [] {},
                .act = [] { make_topic("t", 2); },
                .check = [] { check_verifies("t"); }},
               [] {
                 for (const std::string& name : topics_to_verify(simulated_directory())) {
                   check_verifies(name);
                 }
               });
}

TEST_CASE("a change of a topic that is cut short is whole or absent") {
  History history;
  sweep_faults({.name = "change",
                .set_up =
                    [&] {
                      history = {};
                      make_topic("t");
                      produce_values(history, "t", "first");
                    },
                .act = grow_with_schema,
                .recover =
                    [&] {
                      const Topic topic = open_topic("t");
                      CHECK(topic.schema_version() == topic.partitions() - 1);
                      produce_values(history, "t", "before", {.batches = 2});
                      grow_with_schema();
                      produce_values(history, "t", "after", {.batches = 2});
                    },
                .check = [&] { check_whole_topic(history); },
                .cut_recovery_every = 24});
}

TEST_CASE(
    "a delete that is cut short leaves the whole topic, or nothing that a new topic of that name "
    "inherits") {
  bool is_disk_full = false;
  SUBCASE("with room") {}
  SUBCASE("on a full disk") { is_disk_full = true; }
  History history;
  std::string old_id;
  bool was_deleted = false;
  const auto check = [&] {
    if (open_topic("t").id() == old_id) {
      REQUIRE(!was_deleted);
      produce_values(history, "t", "next", {.batches = 2});
      return check_whole_topic(history);
    }
    CHECK(read_topic(open_topic("t")).empty());
    CHECK(!exists(simulated_path("/log/t-1")));
    CHECK(!exists(simulated_path("/log/.bark/topics/t/trash")));
    check_verifies("t");
  };
  sweep_faults({.name = is_disk_full ? "delete from a full disk" : "delete",
                .set_up =
                    [&] {
                      history = {};
                      was_deleted = false;
                      old_id = make_topic("t", 2).id();
                      produce_values(history, "t", "first", {.batches = 2});
                      if (is_disk_full) simulated_disk().set_free_space(0);
                    },
                .act =
                    [&] {
                      delete_topic(simulated_directory(), "t");
                      was_deleted = !simulated_disk().victim_is_dead();
                    },
                .recover =
                    [] {
                      simulated_disk().set_free_space(std::nullopt);
                      make_topic("t");
                    },
                .check = check,
                .cut_recovery_every = 24});
}

TEST_CASE("a producer writes nothing into a topic that was deleted and made again under it") {
  bool was_remade = false;
  sweep_pauses({.name = "delete under a producer",
                .set_up =
                    [&] {
                      was_remade = false;
                      make_topic("t");
                    },
                .act =
                    [&] {
                      const Topic topic = open_topic("t");
                      Appender appender(topic.paths(0));
                      const auto error = error_of([&] {
                        BatchBuilder builder;
                        builder.add({.value = topic.id()});
                        Batch batch = builder.finish({});
                        append_batch(appender, batch);
                        appender.sync();
                      });
                      CHECK((!error || error->kind() == ErrorKind::not_found));
                      if (was_remade && open_topic("t").id() != topic.id()) CHECK(error);
                    },
                .recover = [] { make_topic("t"); },
                .check =
                    [] {
                      for (const LogEntry& entry : read_topic(open_topic("t"))) {
                        CHECK(entry.value == open_topic("t").id());
                      }
                    }},
               [&] {
                 was_remade = !error_of([] { delete_topic(simulated_directory(), "t"); });
                 if (was_remade) make_topic("t");
               });
}

TEST_CASE("a log on a network filesystem can be read, and is written only on request") {
  SimulatedDisk disk;
  History history;
  make_topic("t");
  produce_values(history, "t", "local");
  disk.set_network_filesystem("NFS");
  check_topic(history, "t");
  check_fails(ErrorKind::failure, "it is on NFS", [&] { produce_values(history, "t", "remote"); });
  check_fails(ErrorKind::failure, "BARK_ALLOW_NETWORK_FS=1", [] { make_topic("u"); });
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the test has one thread
  setenv("BARK_ALLOW_NETWORK_FS", "1", 1);
  const auto error = error_of([&] { produce_values(history, "t", "bold"); });
  unsetenv("BARK_ALLOW_NETWORK_FS");  // NOLINT(concurrency-mt-unsafe): the test has one thread
  CHECK(!error);
  CHECK(read_topic(open_topic("t")).size() == 2);
}

}  // namespace bark
