#include "jobs/mirror/mirror.hpp"

#include "append/topic_appenders.hpp"
#include "maintain/compaction.hpp"
#include "partition/stored_log.hpp"
#include "support/actors.hpp"
#include "support/checks.hpp"
#include "support/sample_records.hpp"
#include "support/sweep.hpp"

namespace bark {
namespace {

using KeyTable = std::map<std::string, std::string>;

void mirror_to_standby() {
  const LogDirectory source = simulated_directory();
  mirror(source, simulated_directory("/standby"), {.topics = {"t"}});
}

std::vector<OwnedRecord> mirrored_records(std::string_view directory) {
  const Topic topic = Topic::open(simulated_directory(directory), "t");
  StoredLog log(topic.paths(0), ReadLevel::durable);
  return records_of(log, log.bounds());
}

KeyTable key_table_of(const std::vector<OwnedRecord>& records) {
  KeyTable table;
  for (const OwnedRecord& record : records) {
    table.erase(record.key.value_or(""));
    if (record.value) table[record.key.value_or("")] = *record.value;
  }
  return table;
}

// A mirror's source topic, with every record that was appended to it.
struct MirrorSource {
  std::vector<OwnedRecord> written;

  void create() {
    written.clear();
    make_topic("t", 1, {"segment.bytes=1k"});
  }

  // One batch for each word, and a record for each letter. A capital deletes its key.
  void append(std::initializer_list<std::string_view> words) {
    TopicAppenders appenders(open_topic("t"));
    for (const std::string_view word : words) {
      std::vector<OwnedRecord> records;
      for (const char letter : word) {
        const std::int64_t offset = std::ssize(written);
        const bool deletes = letter < 'a';
        OwnedRecord record{{offset}, {offset}, std::string(1, static_cast<char>(letter | ' '))};
        if (!deletes) record.value = std::to_string(offset) + std::string(150, '.');
        written.push_back(record);
        record.offset = {std::ssize(records)};
        records.push_back(record);
      }
      Batch batch = batch_of(records);
      appenders.append(0, batch);
    }
    appenders.sync();
  }

  static Maintenance maintain() {
    const Topic topic = open_topic("t");
    return Maintenance::begin(topic.paths(0));
  }

  static void compact(TombstoneFate tombstones) {
    Maintenance job = maintain();
    compact_partition(job, {.now = wall_time(), .fresh_tombstones = tombstones});
  }

  // The copy must hold only written records, each once and at its offset, and must include every
  // record that the source still has.
  void check_copy() const {
    const std::vector<OwnedRecord> copy = mirrored_records("/standby");
    const auto before = [](const auto& one, const auto& other) {
      return one.offset < other.offset;
    };
    REQUIRE(std::ranges::includes(written, copy, before));
    for (const OwnedRecord& record : copy) REQUIRE(record == written.at(record.offset.value));
    REQUIRE(std::ranges::includes(copy, mirrored_records("/log"), before));
    REQUIRE(key_table_of(copy) == key_table_of(mirrored_records("/log")));
  }
};

}  // namespace

TEST_CASE(
    "no fault in a first mirror of a trimmed and compacted source loses or repeats a record") {
  MirrorSource source;
  sweep_faults({.name = "first mirror",
                .set_up =
                    [&] {
                      source.create();
                      source.append({"xyab", "cd", "aCe", "fb"});
                      MirrorSource::compact(TombstoneFate::goes);
                      source.append({"gh"});
                      MirrorSource::maintain().change_state(
                          [](PartitionState& state) { state.log_start = {1}; });
                    },
                .act = mirror_to_standby,
                .recover = mirror_to_standby,
                .check =
                    [&] {
                      source.check_copy();
                      REQUIRE(mirrored_records("/standby") == mirrored_records("/log"));
                    },
                .cut_recovery_every = 60});
}

TEST_CASE("an interrupted mirror resumes exactly, even if its source was compacted since") {
  MirrorSource source;
  sweep_faults({.name = "mirror, then compaction",
                .set_up =
                    [&] {
                      source.create();
                      source.append({"ab", "cd"});
                      mirror_to_standby();
                      source.append({"ae", "Bf", "ag", "ec"});
                    },
                .act = mirror_to_standby,
                .recover =
                    [&] {
                      MirrorSource::compact(TombstoneFate::stays);
                      mirror_to_standby();
                    },
                .check = [&] { source.check_copy(); },
                .cut_recovery_every = 60});
}

TEST_CASE("compaction at any step of a mirror leaves a correct copy, or fails with a conflict") {
  for (const TombstoneFate tombstones : {TombstoneFate::stays, TombstoneFate::goes}) {
    MirrorSource source;
    std::optional<Error> refusal;
    int refusals = 0;
    const auto try_mirror = [&] { refusal = error_of(mirror_to_standby); };
    sweep_pauses({.name = "mirror beside compaction",
                  .set_up =
                      [&] {
                        source.create();
                        source.append({"ab", "cd", "ae", "fg", "Bf", "ag", "ec"});
                      },
                  .act = try_mirror,
                  .recover = try_mirror,
                  .check =
                      [&] {
                        if (!refusal) return source.check_copy();
                        INFO(refusal->what());
                        REQUIRE(refusal->kind() == ErrorKind::conflict);
                        ++refusals;
                      }},
                 [&] { MirrorSource::compact(tombstones); });
    CHECK((refusals > 0) == (tombstones == TombstoneFate::goes));
  }
}

TEST_CASE("the copy's retention, at any step of a mirror, does not stop it") {
  MirrorSource source;
  Offset copied;
  bool has_expired = false;
  const auto expire_old_records = [&] {
    const Topic copy = Topic::open(simulated_directory("/standby"), "t");
    Maintenance job = Maintenance::begin(copy.paths(0));
    job.change_state([&](PartitionState& state) { state.log_start = copied; });
    job.remove_passed_segments();
    has_expired = true;
  };
  sweep_pauses(
      {.name = "mirror beside the copy's retention",
       .set_up =
           [&] {
             source.create();
             source.append({"abcd", "efgh", "ijkl"});
             mirror_to_standby();
             const Topic copy = Topic::open(simulated_directory("/standby"), "t");
             Maintenance::begin(copy.paths(0)).roll();
             copied = {std::ssize(source.written)};
             source.append({"mn"});
             has_expired = false;
           },
       .act = mirror_to_standby,
       .check =
           [&] {
             const auto first = source.written.begin() + (has_expired ? copied.value : 0);
             REQUIRE(mirrored_records("/standby") == std::vector(first, source.written.end()));
           }},
      expire_old_records);
}

}  // namespace bark
