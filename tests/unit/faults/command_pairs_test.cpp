// Each writing command is interrupted at each of its disk calls, and then every command is run on
// the result.
#include <algorithm>
#include <map>
#include <set>

#include "append/topic_appenders.hpp"
#include "audit/verify.hpp"
#include "base/time.hpp"
#include "fs/folder.hpp"
#include "jobs/mirror/mirror.hpp"
#include "jobs/pipe/pipe.hpp"
#include "support/checks.hpp"
#include "support/keyed_log.hpp"
#include "support/simulated_disk.hpp"
#include "support/sweep.hpp"
#include "topic/lifecycle.hpp"
#include "topic/reconfigure.hpp"
#include "topic/topic_repair.hpp"

namespace bark {
namespace {

enum class Tiering { compacted, archived };

// The files under `path` whose bytes include `text`.
std::string files_holding(const Path& path, std::string_view text) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status) return "";
  if (!status->is_folder) {
    return read_file(path).value_or("").find(text) == std::string::npos ? "" : path.native() + " ";
  }
  std::string files;
  for (const std::string& name : list_folder(path)) files += files_holding(path / name, text);
  return files;
}

// Verification reports a failed sync or a torn checkpoint until a writer recovers the partition.
void check_needs_no_repair(const Topic& topic) {
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    if (!load_head(topic.paths(id)) || has_failed_sync(topic.paths(id))) {
      TopicAppenders(topic).recover_and_sync(id);
    }
  }
  std::string findings;
  for (const Finding& finding : verify_topic(topic.directory(), topic.name()).findings) {
    findings += finding.describe() + "\n";
  }
  REQUIRE_MESSAGE(findings.empty(), findings);
}

// The topic "t", the commands that write to it, and a model of what they have guaranteed.
class CommandPairs {
 public:
  explicit CommandPairs(Tiering tiering) : tiering_(tiering) {}

  // Two records fill a segment. Retention has one segment to drop, and the last is half full.
  void set_up() {
    *this = CommandPairs(tiering_);
    const bool is_archived = tiering_ == Tiering::archived;
    make_topic(
        "t", 1,
        {"segment.bytes=1k", is_archived ? "archive.dir=/cold" : "cleanup.policy=compact,delete"});
    append({"old", "a", "a", "secret"});
    if (is_archived) clean_keyed();
    append({"b", "secret", "b"});
    configure({"retention.ms=1d"});
    make_topic("in");
    History unused;
    produce_values(unused, "in", "piped", {.records = 2});
  }

  [[nodiscard]] std::vector<NamedStep> commands() {
    std::vector<NamedStep> all{{"produce",
                                [this] {
                                  append({"c", "a"});
                                }},
                               {"erasure", [this] { erase_secret(); }},
                               {"cleanup", [this] { clean(); }},
                               {"trim", [this] { trim_before(Offset{3}); }},
                               {"trim to the end", [this] { trim_before(Offset::max()); }},
                               {"topic change", [this] { change(); }},
                               {"pipe", [this] { pipe(); }},
                               {"mirror", [this] { mirror_and_clean(); }},
                               {"repair", [] { repair(); }},
                               {"delete", [this] { remove(); }}};
    if (tiering_ == Tiering::compacted) all.push_back({"compaction", [this] { compact_all(); }});
    for (NamedStep& step : all) {
      step.run = [this, run = step.run, name = step.name] {
        result_check_ = {};
        if (name == "delete" || !is_deleted()) run();
      };
    }
    return all;
  }

  // Corrupts a byte of the third record, and removes the end checkpoint.
  void damage() {
    const PartitionPaths paths = open_topic("t").paths(0);
    File(log_path(paths.folder, Offset{2}), Access::update).write_at({100}, "X");
    acknowledged_.erase(Offset{2});
    remove_path(paths.head());
    simulated_disk().sync_everything();
  }

  static void repair() {
    repair_topic(simulated_directory(), "t", RepairMode::mend, [](const RepairAction&) {});
  }

  void check() {
    if (is_deleted()) {
      remove();
      REQUIRE(files_holding(simulated_path("/log"), "value ") +
                  files_holding(simulated_path("/cold"), "value ") ==
              "");
      return;
    }
    check_needs_no_repair(open_topic("t"));
    if (result_check_) result_check_();
    check_records();
    if (has_piped_) {
      pipe();
      note_piped();
      REQUIRE(piped_.size() == 2);
    }
    if (has_mirrored_) {
      mirror_and_clean();
      result_check_();
    }
  }

 private:
  [[nodiscard]] bool is_deleted() const {
    const bool is_gone = !Topic::find(simulated_directory(), "t");
    REQUIRE((!is_gone || may_be_deleted_));
    return is_gone;
  }

  static void configure(const std::vector<std::string>& settings) {
    configure_topic(simulated_directory(), "t", settings);
  }

  void append(std::initializer_list<std::string> keys) {
    TopicAppenders appenders(open_topic("t"));
    appenders.topic().prepare_to_write();
    OwnedRecords sent;
    for (const std::string& key : keys) {
      const std::int64_t age = ++sent_ <= 2 ? 2 * 86'400'000 : 0;
      OwnedRecord record{.timestamp = wall_time() - age, .key = key};
      record.value = format("value {} of {:.<380}", sent_, key);
      Batch batch = batch_of({record});
      appenders.append(0, batch);
      record.offset = batch.view().base_offset();
      sent.push_back(record);
    }
    appenders.sync();
    if (simulated_disk().victim_is_dead()) return;
    for (const OwnedRecord& record : sent) {
      REQUIRE(acknowledged_.emplace(record.offset, record).second);
    }
  }

  void erase_secret() {
    may_be_erased_ = true;
    const Erasure erasure = erase_keyed("secret");
    result_check_ = [is_complete = erasure.unerased_files.empty()] {
      const std::string files = files_holding(simulated_path("/log/t-0"), "of secret") +
                                files_holding(simulated_path("/cold"), "of secret");
      REQUIRE_MESSAGE((files.empty() || !is_complete), files);
    };
  }

  void compact_all() {
    may_be_compacted_ = true;
    compact_keyed(TombstoneFate::goes);
    result_check_ = [] {
      const OwnedRecords records = read_keyed();
      REQUIRE((records == last_of_keys(records, Tombstones::drop)));
    };
  }

  // Checks that no segment remains whose records are all below the log start.
  static void check_starts_from(Offset start) {
    const PartitionPaths paths = open_topic("t").paths(0);
    const PartitionState state = load_state(paths);
    const std::vector<Offset> bases = list_segment_bases(paths.folder);
    REQUIRE(state.log_start >= start);
    REQUIRE((bases.size() == 1 || bases[1] > state.log_start));
  }

  void clean() {
    may_be_compacted_ = may_be_compacted_ || tiering_ == Tiering::compacted;
    clean_keyed();
    result_check_ = [] { check_starts_from(Offset{2}); };
  }

  void trim_before(Offset start) {
    if (has_piped_) note_piped();
    const Topic topic = open_topic("t");
    const StoredLog log(topic.paths(0), ReadLevel::written);
    start = std::min(start, log.bounds().end);
    may_start_at_ = std::max(may_start_at_, start);
    trim(topic, 0, start);
    result_check_ = [start] { check_starts_from(start); };
  }

  void change() const {
    configure(
        {tiering_ == Tiering::archived ? "archive.dir=/cold" : "archive.dir=", "segment.bytes=2k"});
    change_topic(simulated_directory(), "t",
                 [](const Topic&, TopicFile& file) { file.partitions = 2; });
  }

  void pipe() {
    has_piped_ = true;
    pipe_records({simulated_directory(), "g"}, open_topic("t"), {.read = {.selection = {{"in"}}}});
  }

  // Trimmed records stay in piped_, so that a duplicate is detected after the original is gone.
  // This reads at ReadLevel::written, because a trim also removes records that a failed sync hides.
  void note_piped() {
    const Topic topic = open_topic("t");
    for (PartitionId id = 0; id < topic.partitions(); ++id) {
      StoredLog log(topic.paths(id), ReadLevel::written);
      for (const OwnedRecord& record : records_of(log, log.bounds())) {
        const LogEntry entry{id, record.offset, record.value.value_or("")};
        if (!entry.value.starts_with("piped")) continue;
        REQUIRE((piped_.try_emplace(entry.value, entry).first->second == entry));
      }
    }
  }

  void mirror_and_clean() {
    has_mirrored_ = true;
    const LogDirectory source = simulated_directory();
    const LogDirectory standby = simulated_directory("/standby");
    if (const std::optional<Topic> copy = Topic::find(standby, "t")) {
      clean_up(*copy, 0, JobMode::apply, [](const CleanupStep&) {});
    }
    mirror(source, standby, {.topics = {"t"}, .gaps = Gaps::skip});
    result_check_ = [this, standby] {
      check_needs_no_repair(Topic::open(standby, "t"));
      StoredLog log(Topic::open(standby, "t").paths(0), ReadLevel::durable);
      const OwnedRecords copied = records_of(log, log.bounds());
      for (const OwnedRecord& record : last_of_keys(read_keyed(), Tombstones::keep)) {
        // A power cut may undo an erasure that was cut short, after the copy has followed it.
        const bool may_lack = record.offset < Offset{2} || !acknowledged_.contains(record.offset) ||
                              (may_be_erased_ && record.key == "secret");
        REQUIRE((may_lack || std::ranges::count(copied, record) == 1));
      }
    };
  }

  void remove() {
    may_be_deleted_ = true;
    if (load_topic_file(simulated_directory(), "t")) delete_topic(simulated_directory(), "t");
  }

  [[nodiscard]] bool may_be_missing(const OwnedRecord& record, const OwnedRecords& log) const {
    const bool is_replaced = std::ranges::any_of(log, [&](const OwnedRecord& other) {
      return other.key == record.key && other.offset > record.offset;
    });
    return record.offset < may_start_at_ || (may_be_erased_ && record.key == "secret") ||
           (may_be_compacted_ && is_replaced);
  }

  void check_records() {
    const OwnedRecords log = read_keyed();
    for (const auto& [offset, record] : acknowledged_) {
      CAPTURE(offset);
      const auto found = std::ranges::find(log, offset, &OwnedRecord::offset);
      REQUIRE((found == log.end() ? may_be_missing(record, log) : *found == record));
    }
  }

  Tiering tiering_;
  int sent_ = 0;
  std::map<Offset, OwnedRecord> acknowledged_;
  std::map<std::string, LogEntry> piped_;
  std::function<void()> result_check_;  // of the last command, if it completed
  Offset may_start_at_{2};
  bool may_be_erased_ = false;
  bool may_be_compacted_ = false;
  bool may_be_deleted_ = false;
  bool has_piped_ = false;
  bool has_mirrored_ = false;
};

void sweep_command_pairs(Tiering tiering, const std::set<std::string>& victims) {
  CommandPairs world(tiering);
  const std::vector<NamedStep> commands = world.commands();
  for (const NamedStep& victim : commands) {
    if (!victims.contains(victim.name)) continue;
    sweep_followed_by({.name = format("{}{}, then another command", victim.name,
                                      tiering == Tiering::archived ? " with an archive" : ""),
                       .set_up = [&] { world.set_up(); },
                       .act = victim.run,
                       .check = [&] { world.check(); }},
                      commands);
  }
}

}  // namespace

TEST_CASE("every command works after a produce, a pipe or a mirror that was cut short") {
  sweep_command_pairs(Tiering::compacted, {"produce", "pipe", "mirror"});
}

TEST_CASE("every command works after maintenance that was cut short") {
  sweep_command_pairs(Tiering::compacted,
                      {"compaction", "erasure", "cleanup", "trim", "trim to the end"});
}

TEST_CASE("every command works after a change of an archived topic that was cut short") {
  sweep_command_pairs(Tiering::archived, {"cleanup", "trim to the end", "topic change", "delete"});
}

TEST_CASE("no command between two tries at a repair loses a record") {
  CommandPairs world(Tiering::compacted);
  std::vector<NamedStep> commands = world.commands();
  for (NamedStep& command : commands) {
    command.run = [run = command.run] {
      const std::optional<Error> error = error_of(run);
      if (error && error->kind() != ErrorKind::damaged) throw Error(*error);
      if (Topic::find(simulated_directory(), "t")) CommandPairs::repair();
    };
  }
  sweep_followed_by({.name = "repair, then another command",
                     .set_up =
                         [&] {
                           world.set_up();
                           world.damage();
                         },
                     .act = CommandPairs::repair,
                     .check = [&] { world.check(); }},
                    commands);
}

}  // namespace bark
