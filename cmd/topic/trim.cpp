#include "base/units.hpp"
#include "maintain/archive.hpp"
#include "options/maintenance.hpp"
#include "options/reading.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

constexpr std::array topic_trim_options{
    Option{.name = "before",
           .value = "POS",
           .help = "Drop all that is before POS. At a time, each partition then starts with its "
                   "first record at or after it.",
           .words = "end today yesterday"},
    partitions_option, dry_run_option, yes_option, json_option};
constexpr std::array topic_trim_groups{OptionGroup{"Options", topic_trim_options}};
constexpr std::array topic_trim_columns{
    Column{"PARTITION", "partition"}, Column{"OLD START", "old_start_offset"},
    Column{"NEW START", "start_offset"}, Column{"RECORDS", "records"}};

struct Cut {
  PartitionId id = 0;
  OffsetRange range;
  std::optional<std::int64_t> records;  // not known if they are damaged or missing
};

std::optional<Cut> plan_cut(const Topic& topic, PartitionLog& log, const Position& before) {
  const OffsetRange bounds = log.bounds();
  const std::optional<Offset> start = before.resolve(log);
  if (!start) return std::nullopt;
  if (*start > bounds.end) throw log.out_of_range(*start, bounds);
  Cut cut{log.id(), {bounds.begin, std::max(bounds.begin, *start)}};
  try {
    cut.records = log.count(cut.range).records;
  } catch (const Error& error) {
    // The original of a copied log may have dropped them from the archive.
    if (error.kind() != ErrorKind::damaged && !archive_is_mounted(load_state(topic.place(cut.id))))
      throw;
  }
  return cut;
}

void run_topic_trim(const Arguments& arguments, CommandContext& context) {
  const std::optional<Position> before = position_of(arguments, "before");
  if (!before) fail(ErrorKind::usage, "say what to drop with --before POS, as in --before -30d");
  const LogDirectory directory = context.log_directory();
  directory.check_writable();
  const Topic topic = Topic::open(directory, arguments.operands()[0]);
  const auto source = open_directory_source(directory, ReadLevel::written);
  Selection selection{arguments.operands()};
  const auto all = selection.partitions_in(*source, IfMissing::fail);
  selection.partitions = chosen_partitions(arguments);
  const auto chosen = selection.partitions_in(*source, IfMissing::fail);
  before->check_against(chosen, all);

  std::vector<Cut> cuts;
  std::int64_t records = 0;
  for (const PartitionName& name : chosen) {
    if (const std::optional<Cut> cut =
            plan_cut(topic, *source->open(name.topic, name.id), *before)) {
      cuts.push_back(*cut);
      records += cut->records.value_or(cut->range.end - cut->range.begin);
    }
  }
  const bool applies = mode_of(arguments) == JobMode::apply;
  if (applies) {
    require_consent(arguments, context,
                    format("drop {} of {}", format_count(records, "record"), quote(topic.name())));
  }
  Chores chores(context);
  for (const Cut& cut : cuts) {
    chores.attempt([&] {
      if (applies) trim(topic, cut.id, cut.range.end);
      chores.add({cut.id, cut.range.begin, cut.range.end, cut.records});
    });
  }
  chores.attempt([&] { warn_unless_archive_is_owned(topic); });
  chores.finish_quietly(arguments, topic_trim_columns);
}

}  // namespace

extern constexpr Command topic_trim_command{
    .name = "topic trim",
    .usage = "TOPIC --before POS [--yes]",
    .summary = "drop the oldest records of a topic",
    .description =
        "Moves the start of each partition up to POS. The records before it can no longer be read, "
        "and their bytes leave the disk with their segment. A partition that a list leaves out is "
        "left alone. It asks first on a terminal, and needs --yes elsewhere.",
    .operands = {.least = 1, .most = 1, .first = Completes::topic},
    .groups = topic_trim_groups,
    .run = run_topic_trim};

}  // namespace bark
