#include "cli/command_context.hpp"
#include "cli/table.hpp"
#include "group/offsets/broker_groups.hpp"
#include "group/offsets/group.hpp"

namespace bark {
namespace {

constexpr std::array group_describe_columns{Column{"TOPIC", "topic"},
                                            Column{"PARTITION", "partition"},
                                            Column{"COMMITTED", "committed"},
                                            Column{"END", "end_offset"},
                                            Column{"LAG", "lag"},
                                            Column{"LOST", "lost"},
                                            Column{"OWNER", "owner"},
                                            Column{"LAST COMMIT", "last_commit", 1}};

void run_group_describe(const Arguments& arguments, CommandContext& context) {
  const LogDirectory directory = context.log_directory();
  const std::string& name = arguments.operands()[0];
  const std::vector<PartitionLag> rows = directory.kind() == DirectoryKind::foreign
                                             ? BrokerGroups(directory).describe(name)
                                             : Group::open(directory, name).describe();
  if (rows.empty()) {
    fail(ErrorKind::not_found, "group {} has no offsets in any topic of {}", quote(name),
         directory.path());
  }
  Table table(context, form_of(arguments), group_describe_columns);
  for (const PartitionLag& row : rows) {
    table.add({row.topic, row.partition, row.position.committed, row.end, row.lag, row.lost,
               row.position.owner, row.position.last_commit});
  }
  table.finish();
}

}  // namespace

extern constexpr Command group_describe_command{
    .name = "group describe",
    .usage = "GROUP [--json]",
    .summary = "show how far a group has read",
    .description =
        "For each partition, shows the committed offset, the end offset, the lag in records, the "
        "unread offsets that were lost (to retention, repair or a gap in a mirror), the process "
        "that owns the partition, and the time of the last commit.",
    .examples = R"(
bark group describe billing
bark group describe billing --json)",
    .operands = one_group,
    .groups = {json_group},
    .run = run_group_describe};

}  // namespace bark
