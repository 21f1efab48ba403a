#include <algorithm>

#include "base/suggest.hpp"
#include "cli/table.hpp"
#include "group/admin.hpp"
#include "options/position.hpp"

namespace bark {
namespace {

constexpr std::array group_reset_options{
    Option("--to POS",
           "The group's new position: beginning, end, an offset, -N for the last N of each "
           "partition, offsets by partition as in 0=15,1=22, or a time such as -3d.")
        .offers(from_option.words),
    partitions_option,
    Option("--dry-run", "Show how far the group would move, and change nothing."), json_option};
constexpr std::array group_reset_hints{
    OptionHint{"--to-earliest", "write '--to beginning'"},
    OptionHint{"--to-latest", "write '--to end'"},
    OptionHint{"--to-offset", "--to takes an offset, or one for each partition as in 0=15,1=22"},
    OptionHint{"--to-datetime", "--to takes a time"},
    OptionHint{"--by-duration", "write it like '--to -3d'"},
    OptionHint{"--execute", "leave it out: the group moves at once, unless --dry-run is given"}};
constexpr std::array group_reset_columns{
    Column{"TOPIC", "topic"}, Column{"PARTITION", "partition"}, Column{"FROM", "from"},
    Column{"TO", "to"},       Column{"MOVED", "records"},       Column{"LAG", "lag"}};

bool has_offsets_in(const Group& group, const Topic& topic) {
  try {
    return !group.positions(topic).empty();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    return true;
  }
}

// If the group has never read the topic, one of the two names may be a typing mistake.
std::optional<std::string> new_group_warning(const Group& group, const Topic& topic, bool dry_run) {
  if (has_offsets_in(group, topic)) return std::nullopt;
  std::vector<std::string> names;
  for (const Group& other : Group::all_in(group.directory())) names.push_back(other.name());
  if (std::ranges::binary_search(names, group.name())) {
    return format(
        "group {} had no offsets in {}; 'bark group describe {}' shows the topics that it reads",
        quote(group.name()), quote(topic.name()), group.name());
  }
  const std::string undo = format(" ('bark group delete {}' removes it)", group.name());
  const std::string nearest = did_you_mean(group.name(), names);
  return format("group {} is new{}{}", quote(group.name()), dry_run ? "" : undo,
                nearest.empty() ? "; 'bark group list' shows the existing ones" : nearest);
}

void run_group_reset(const Arguments& arguments, CommandContext& context) {
  const std::optional<Position> to = position_of(arguments, "to");
  if (!to)
    fail(ErrorKind::usage, "say where the group is to go on, as in --to beginning or --to -3d");
  const ResetOptions options{*to, chosen_partitions(arguments), arguments.has("dry-run")};
  const LogDirectory directory = context.log_directory();
  const Group group(directory, arguments.operands()[0]);
  if (!options.dry_run || directory.kind() == DirectoryKind::foreign) directory.check_writable();
  const std::string& name = arguments.operands()[1];
  if (!Topic::find(directory, name) && Topic::find(directory, group.name())) {
    fail(ErrorKind::not_found,
         "no topic {} in {}; the group comes first, as in 'bark group reset {} {}'", quote(name),
         directory.path(), name, group.name());
  }
  const Topic topic = Topic::open(directory, name);
  const std::optional<std::string> warning = new_group_warning(group, topic, options.dry_run);
  const std::vector<OffsetChange> changes = reset_group(group, topic, options);
  if (changes.empty()) {
    context.reporter().warn(
        "nothing moves: --to lists none of the partitions that -p chooses; leave out -p");
  } else if (warning) {
    context.reporter().warn(*warning);
  }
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
        "Sets the group's offsets in the topic, and creates the group if it is new. The group must "
        "have no live members. On a terminal, and with --dry-run or --json, it shows how many "
        "records each partition moves by, and its lag afterwards.",
    .examples = R"(
# Show how many records the group would read again.
bark group reset billing orders --to -1h --dry-run
# Start a new group at the end.
bark group reset alerts orders --to end)",
    .operands = {.min = 2, .max = 2, .first = Completes::group, .rest = Completes::topic},
    .groups = {OptionGroup{"Options", group_reset_options}},
    .hints = group_reset_hints,
    .run = run_group_reset};

}  // namespace bark
