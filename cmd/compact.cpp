#include <map>

#include "base/units.hpp"
#include "group/offsets/pending.hpp"
#include "jobs/cleanup/eraser.hpp"
#include "options/maintenance.hpp"
#include "options/reading.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

constexpr std::array compact_options{
    Option{.name = "drop-tombstones",
           .help = "Remove tombstones now, without waiting for delete.retention.ms."},
    memory_option,
    Option{.name = "force", .help = "Compact a topic whose cleanup.policy is delete."},
    Option{.name = "erase",
           .help = "In place of compacting, remove every record that passes the filters from the "
                   "disk, and print its partition and offset."},
    dry_run_option,
    yes_option,
    json_option};
constexpr std::array compact_groups{OptionGroup{"Options", compact_options},
                                    OptionGroup{"Filters of --erase", filter_options}};

constexpr std::array compact_columns{Column{"TOPIC", "topic"},
                                     Column{"PARTITION", "partition"},
                                     Column{"RECORDS", "records"},
                                     Column{"REMOVED", "removed"},
                                     Column{"KEPT", "kept"},
                                     Column{"", "removed_tombstones"},
                                     Column{"", "segments_before"},
                                     Column{"SEGMENTS", "segments_after"},
                                     Column{"BEFORE", "bytes_before"},
                                     Column{"AFTER", "bytes_after"},
                                     Column{"", "passes"}};

void check_may_compact(const Topic& topic, const Arguments& arguments, CommandContext& context) {
  const std::string_view policy = topic.settings().get("cleanup.policy");
  if (!topic.settings().archive_dir().empty()) {
    fail(ErrorKind::failure,
         "cannot compact {}: it has an archive.dir, and a topic is archived or compacted, not both",
         quote(topic.name()));
  }
  if (arguments.has("force")) return;
  if (policy == "delete") {
    fail(ErrorKind::failure,
         "will not compact {}: its cleanup.policy is delete, so it keeps every record of a key; "
         "--force overrides that",
         quote(topic.name()));
  }
  if (policy.empty() && context.can_ask() && !arguments.has("dry-run")) {
    require_consent(arguments, context,
                    format("keep only the newest record of each key in {}", quote(topic.name())));
  }
}

Row compact_one(const Topic& topic, PartitionId id, std::int64_t memory_bytes,
                const Arguments& arguments) {
  CompactionOptions options = compaction_options_of(topic.settings());
  options.memory_bytes = memory_bytes;
  if (arguments.has("drop-tombstones")) options.fresh_tombstones = TombstoneFate::goes;
  const CompactionResult result = compact(topic, id, options, mode_of(arguments));
  if (result.young > 0) {
    topic.directory().reporter().note(
        format("min.compaction.lag.ms holds back the last {} in partition {} of {}",
               format_count(result.young, "record"), id, quote(topic.name())));
  }
  return {topic.name(),
          id,
          result.records,
          result.removed,
          result.records - result.removed,
          result.removed_deletes,
          result.segments,
          result.segments_after,
          Cell::size(result.bytes),
          result.bytes_after ? Cell::size(*result.bytes_after) : Cell(),
          result.passes};
}

struct ErasedPartition {
  std::string topic;
  PartitionId id = 0;
  Erasure erasure;
};

void print_erased(const std::vector<ErasedPartition>& partitions, Form form,
                  CommandContext& context) {
  context.make_way_for_output();
  for (const auto& [topic, id, erasure] : partitions) {
    const std::string lead =
        partitions.front().topic == partitions.back().topic ? "" : topic + '\t';
    for (Offset at = erasure.erased.first_from({}); at != Offset::max();
         at = erasure.erased.first_from(at + 1)) {
      context.out().write(
          form == Form::text
              ? format("{}{}\t{}\n", lead, id, at)
              : Cell::object({{"topic", topic}, {"partition", id}, {"offset", at}}).json() + '\n');
    }
  }
}

// Files that may still hold a match, by what it takes to be rid of them.
using Remains = std::map<std::string_view, std::vector<Path>>;

void refuse_remains(const Remains& remains) {
  std::string places;
  for (const auto& [remedy, files] : remains) {
    std::string list;
    for (const Path& file : files) list += (list.empty() ? "" : ", ") + file.native();
    places += format("{}in {}; {}", places.empty() ? "" : "; and ", list, remedy);
  }
  if (places.empty()) return;
  fail(ErrorKind::failure, "a copy of a matching record may remain {}, and run this again", places);
}

void ask_before_erasing(const Topic& topic, const Filter& filter, const Arguments& arguments,
                        CommandContext& context) {
  if (arguments.has("yes") || arguments.has("dry-run")) return;
  std::int64_t matches = 0;
  for (PartitionId id = 0; id < topic.partitions() && context.can_ask(); ++id) {
    Erasure preview;
    erase(topic, id, filter, JobMode::dry_run, preview);
    matches += preview.erased.size();
  }
  require_consent(
      arguments, context,
      format("erase {} of {}",
             context.can_ask() ? format_count(matches, "record") : "the matching records",
             quote(topic.name())));
}

void erase_matches(const std::vector<Topic>& topics, const Filter& filter,
                   const Arguments& arguments, CommandContext& context) {
  Eraser eraser(filter, context.reporter());
  eraser.refuse_if_ambiguous(topics);
  for (const Topic& topic : topics) ask_before_erasing(topic, filter, arguments, context);
  Chores chores(context);
  std::vector<ErasedPartition> partitions;
  Remains remains;
  std::int64_t erased = 0;
  // Before the logs: a chunk that stops being pending meanwhile is then found in them.
  const PendingIndex pending(context.log_directory());
  for (const Topic& topic : topics) {
    for (const Path& file : pending.files_for(topic.id())) {
      remains["let that pipe finish"].push_back(file);
    }
    chores.attempt_partitions(topic, arguments.operands(), [&](PartitionId id) {
      partitions.push_back({topic.name(), id});
      eraser.erase(topic, id, mode_of(arguments), partitions.back().erasure);
    });
  }
  for (const ErasedPartition& partition : partitions) {
    erased += partition.erasure.erased.size();
    for (const Path& file : partition.erasure.remains) {
      const bool is_set_aside = file.parent().name() == "quarantine";
      remains[is_set_aside ? "remove what is in quarantine" : "trim what is archived"].push_back(
          file);
    }
  }
  chores.attempt([&] { refuse_remains(remains); });
  chores.attempt([&] { eraser.finish(); });
  chores.finish([&] { print_erased(partitions, form_of(arguments), context); });
  if (erased == 0 && context.terminal().is_present()) context.reporter().note("no record matches");
}

// What a glob leaves out is a warning here, since a copy of the records may remain in it.
std::vector<std::string> topics_to_erase_in(const Arguments& arguments,
                                            const LogDirectory& directory) {
  directory.check_writable();
  const auto source = open_directory_source(directory, ReadLevel::written);
  const ChosenTopics chosen = Selection{arguments.operands()}.choose(*source);
  if (!chosen.hidden.empty()) {
    directory.reporter().warn("erasure skips some topics: " + chosen.describe_hidden());
  }
  chosen.require_matches(*source);
  return chosen.names;
}

void run_compact(const Arguments& arguments, CommandContext& context) {
  for (const Option& option : filter_options) arguments.require_with(option.name, {"erase"});
  arguments.require_with("erase", {"key", "grep", "where"});
  arguments.refuse_with("erase", {"drop-tombstones"});
  const bool erases = arguments.has("erase");
  for (const std::string_view name : {"memory", "force"}) {
    if (!erases || !arguments.has(name)) continue;
    context.reporter().warn(format("--{} has no effect with --erase; leave it out", name));
  }
  const Filter filter(filter_of(arguments));
  const std::int64_t memory_bytes = memory_of(arguments);
  const LogDirectory directory = context.log_directory();
  std::vector<Topic> topics;
  for (const std::string& name : erases ? topics_to_erase_in(arguments, directory)
                                        : topics_to_maintain(arguments.operands(), directory)) {
    std::optional<Topic> topic = open_to_maintain(name, arguments.operands(), directory);
    if (topic) topics.push_back(std::move(*topic));
  }
  if (erases) return erase_matches(topics, filter, arguments, context);

  for (const Topic& topic : topics) check_may_compact(topic, arguments, context);
  Chores chores(context);
  for (const Topic& topic : topics) {
    chores.attempt_partitions(topic, arguments.operands(), [&](PartitionId id) {
      chores.add(compact_one(topic, id, memory_bytes, arguments));
    });
  }
  chores.finish(form_of(arguments), compact_columns);
}

}  // namespace

extern constexpr Command compact_command{
    .name = "compact",
    .usage = "TOPIC...\nTOPIC... --erase FILTER... [--yes]",
    .summary = "keep each key's newest record, or erase chosen records",
    .description =
        "Removes every record whose key has a newer one in the same partition, and reports what "
        "went. Offsets, order and timestamps stay, and so do records with no key. Producers and "
        "readers go on meanwhile. If cleanup.policy is unset, it asks first on a terminal.\n"
        "--erase removes matching records under any policy, also from trimmed bytes that are still "
        "on the disk. It fails, naming the files, if a copy may remain in quarantine, in the "
        "archive or in a pending chunk of pipe, and with a count if values that are not JSON "
        "hold the text that --where seeks.",
    .operands = topic_operands,
    .groups = compact_groups,
    .run = run_compact};

}  // namespace bark
