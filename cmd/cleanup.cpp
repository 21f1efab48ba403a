#include "options/maintenance.hpp"

namespace bark {
namespace {

constexpr std::array cleanup_options{dry_run_option, json_option};
constexpr std::array cleanup_groups{OptionGroup{"Options", cleanup_options}};
constexpr std::array cleanup_columns{Column{"TOPIC", "topic"},     Column{"PARTITION", "partition"},
                                     Column{"SEGMENT", "segment"}, Column{"SIZE", "bytes"},
                                     Column{"ACTION", "action"},   Column{"REASON", "reason"}};

void clean_topic(const Topic& topic, const Arguments& arguments, Chores& chores) {
  const bool still_exists =
      chores.attempt_partitions(topic, arguments.operands(), [&](PartitionId id) {
        clean_up(topic, id, mode_of(arguments), [&](const CleanupStep& step) {
          chores.add(
              {topic.name(), id, step.segment, Cell::size(step.bytes), step.action, step.reason});
        });
      });
  if (still_exists) warn_unless_archive_is_owned(topic);
}

void run_cleanup(const Arguments& arguments, CommandContext& context) {
  const LogDirectory directory = context.log_directory_to_list();
  Chores chores(context);
  for (const std::string& name : topics_to_maintain(arguments.operands(), directory)) {
    chores.attempt([&] {
      if (const std::optional<Topic> topic =
              open_to_maintain(name, arguments.operands(), directory)) {
        clean_topic(*topic, arguments, chores);
      }
    });
  }
  const bool is_idle = chores.has_no_rows();
  chores.finish_quietly(arguments, cleanup_columns);
  if (is_idle && context.terminal().is_present()) context.reporter().note("nothing to do");
}

}  // namespace

extern constexpr Command cleanup_command{
    .name = "cleanup",
    .usage = "[TOPIC...] [--dry-run]",
    .summary = "apply each topic's retention, compaction and archiving",
    .description =
        "Applies the settings of the given topics, or of all: it drops segments that are past "
        "retention, moves others to the archive, compacts, and closes an active segment that has "
        "expired. Nothing is removed unless a setting asks for it. A partition that fails does not "
        "stop the others.\n"
        "It lists what it did on a terminal, and is silent in a script. --dry-run gives the reason "
        "for each segment.",
    .operands = {.most = any_number, .first = Completes::topic, .rest = Completes::topic},
    .groups = cleanup_groups,
    .run = run_cleanup};

}  // namespace bark
