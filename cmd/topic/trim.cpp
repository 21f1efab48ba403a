#include "base/units.hpp"
#include "jobs/cleanup/targets.hpp"
#include "options/maintenance.hpp"
#include "options/position.hpp"

namespace bark {
namespace {

constexpr std::array topic_trim_options{
    Option("--before POS",
           "Drop the records before POS. With a time, each partition then starts at its first "
           "record at or after that time.")
        .offers("end today yesterday"),
    partitions_option, dry_run_option, yes_option, json_option};
constexpr std::array topic_trim_columns{
    Column{"PARTITION", "partition"}, Column{"OLD START", "old_start_offset"},
    Column{"NEW START", "start_offset"}, Column{"RECORDS", "records"}};

void run_topic_trim(const Arguments& arguments, CommandContext& context) {
  const std::optional<Position> before = position_of(arguments, "before");
  if (!before) fail(ErrorKind::usage, "say what to drop with --before POS, as in --before -30d");
  const LogDirectory directory = context.log_directory();
  directory.check_writable();
  const Topic topic = Topic::open(directory, arguments.operands()[0]);
  const std::vector<PlannedTrim> plan = plan_trim(topic, chosen_partitions(arguments), *before);
  std::int64_t records = 0;
  for (const PlannedTrim& step : plan)
    records += step.records.value_or(step.range.end - step.range.begin);
  const bool applies = mode_of(arguments) == JobMode::apply;
  if (applies) {
    require_confirmation(
        arguments, context,
        format("drop {} of {}", format_count(records, "record"), quote(topic.name())));
  }
  KeepGoingRunner runner(context.reporter());
  std::vector<Row> rows;
  for (const PlannedTrim& step : plan) {
    runner.run([&] {
      if (applies) trim(topic, step.id, step.range.end);
      rows.push_back({step.id, step.range.begin, step.range.end, step.records});
    });
  }
  runner.run([&] { warn_unless_archive_is_owned(topic); });
  if (!wants_listing(arguments, context)) rows.clear();
  print_then_throw(runner,
                   [&] { print_table(context, form_of(arguments), topic_trim_columns, rows); });
}

}  // namespace

extern constexpr Command topic_trim_command{
    .name = "topic trim",
    .usage = "TOPIC --before POS [--yes]",
    .summary = "drop the oldest records of a topic",
    .description =
        "Moves the start offset of each partition up to POS. Earlier records can no longer be "
        "read, and their bytes leave the disk when their segment is deleted. If POS lists offsets "
        "by partition, the other partitions are unchanged. It asks for confirmation on a terminal, "
        "and needs --yes elsewhere.",
    .examples = R"(
# Count the records that are over 30 days old, and then drop them.
bark topic trim orders --before -30d --dry-run
bark topic trim orders --before -30d)",
    .operands = one_topic,
    .groups = {OptionGroup{"Options", topic_trim_options}},
    .run = run_topic_trim};

}  // namespace bark
