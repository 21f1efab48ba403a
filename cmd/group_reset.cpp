#include "cli/table.hpp"
#include "group/admin.hpp"
#include "reading.hpp"

namespace bark {
namespace {

constexpr std::array group_reset_options{
    Option{.name = "to",
           .value = "POS",
           .help = "Where the group is to go on: beginning, end, an offset, -N for the last N of "
                   "each partition, offsets by partition as in 0=15,1=22, or a time such as -3d.",
           .words = "beginning end today yesterday"},
    partitions_option,
    Option{.name = "dry-run", .help = "Show how far the group would move, and change nothing."},
    json_option};
constexpr std::array group_reset_groups{OptionGroup{"Options", group_reset_options}};
constexpr std::array group_reset_habits{
    Habit{"--to-earliest", "write '--to beginning'"},
    Habit{"--to-latest", "write '--to end'"},
    Habit{"--to-offset", "--to takes an offset, or one for each partition as in 0=15,1=22"},
    Habit{"--to-datetime", "--to takes a time"},
    Habit{"--by-duration", "write it like '--to -3d'"},
    Habit{"--execute", "leave it out: the group moves at once, unless --dry-run is given"}};
constexpr std::array group_reset_columns{
    Column{"TOPIC", "topic"}, Column{"PARTITION", "partition"}, Column{"FROM", "from"},
    Column{"TO", "to"},       Column{"MOVED", "records"},       Column{"LAG", "lag"}};

void run_group_reset(const Arguments& arguments, Context& context) {
  const std::optional<Position> to = position_of(arguments, "to");
  if (!to) fail(Fault::usage, "say where the group is to go on, as in --to beginning or --to -3d");
  const ResetOptions options{*to, chosen_partitions(arguments), arguments.has("dry-run")};
  const LogDirectory directory = context.log_directory();
  const Group group(directory, arguments.operands()[0]);
  if (!options.dry_run || directory.kind() == DirectoryKind::foreign) directory.check_writable();
  const std::string& name = arguments.operands()[1];
  if (!Topic::find(directory, name) && Topic::find(directory, group.name())) {
    fail(Fault::not_found,
         "no topic {} in {}; the group comes first, as in 'bark group reset {} {}'", quote(name),
         directory.path(), name, group.name());
  }
  const Topic topic = Topic::open(directory, name);
  const std::vector<OffsetChange> changes = reset_group(group, topic, options);
  if (!options.dry_run && !arguments.has("json") && !context.terminal().is_present()) return;
  Table table(context, form_of(arguments), group_reset_columns);
  for (const OffsetChange& change : changes) {
    table.add({topic.name(), change.partition, change.from, change.to, change.records, change.lag});
  }
  table.finish();
}

}  // namespace

extern constexpr Command group_reset_command{
    .name = "group reset",
    .usage = "GROUP TOPIC --to POS [--dry-run]",
    .summary = "move a group back or forward",
    .description =
        "Sets the group's offsets in the topic, and makes the group if it is new. It must have no "
        "live members. On a terminal, and with --dry-run or --json, it shows by how many records "
        "each partition moves, and its lag afterwards.",
    .operands = {.least = 2, .most = 2, .first = Completes::group, .rest = Completes::topic},
    .groups = group_reset_groups,
    .habits = group_reset_habits,
    .run = run_group_reset};

}  // namespace bark
