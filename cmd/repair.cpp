#include <cerrno>

#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "cli/hints.hpp"
#include "cli/table.hpp"
#include "fs/file.hpp"
#include "group/offsets/group.hpp"
#include "options/maintenance.hpp"
#include "topic/topic_repair.hpp"

namespace bark {
namespace {

constexpr std::array repair_options{dry_run_option, json_option};
constexpr std::array repair_groups{OptionGroup{"Options", repair_options}};

std::string mend_line(const RepairAction& mend, RepairMode mode) {
  std::string line = mend.file.native();
  if (mend.byte) line += format(": byte {}", *mend.byte);
  if (!mend.lost.empty()) line += format(": {} lost", format_offsets(mend.lost));
  return printable(format("{}: {}; {}: {}", line, mend.problem,
                          mode == RepairMode::dry_run ? "to do" : "fix", with_hints(mend.action)));
}

std::string mend_json(const std::string& topic, const RepairAction& mend) {
  const auto offset = [&](Offset value) { return mend.lost.empty() ? Cell() : Cell(value); };
  return Cell::object({{"topic", topic},
                       {"partition", mend.partition},
                       {"file", mend.file.native()},
                       {"byte", mend.byte},
                       {"start_offset", offset(mend.lost.begin)},
                       {"end_offset", offset(mend.lost.end)},
                       {"problem", mend.problem},
                       {"action", with_hints(mend.action)}})
      .json();
}

// repair_topic() does this for the other lock files, but does not know of groups.
void restrict_group_locks(const Topic& topic) {
  try {
    for (const Group& group : Group::all_in(topic.directory())) {
      File::restrict_lock_file(group.folder_for(topic) / "lock");
    }
  } catch (const Error& error) {
    if (error.system_code() != EACCES) throw;  // the groups are another user's
  }
}

void run_repair(const Arguments& arguments, CommandContext& context) {
  const std::string& topic = arguments.operands()[0];
  const RepairMode mode = arguments.has("dry-run") ? RepairMode::dry_run : RepairMode::mend;
  const Form form = form_of(arguments);
  // Printed at the end, so that neither a stalled nor a closed pipe stops a repair half way.
  std::string lines;
  const auto print = [&] {
    context.make_way_for_output();
    context.out().buffer().append(lines);
  };
  try {
    const LogDirectory directory = context.log_directory();
    repair_topic(directory, topic, mode, [&](const RepairAction& mend) {
      lines += (form == Form::json ? mend_json(topic, mend) : mend_line(mend, mode)) + "\n";
    });
    if (mode == RepairMode::mend) restrict_group_locks(Topic::open(directory, topic));
  } catch (const Error&) {
    print();
    throw;
  }
  if (lines.empty() && form == Form::text && context.terminal().is_present()) {
    lines = format("nothing to repair in {}\n", quote(topic));
  }
  print();
}

}  // namespace

extern constexpr Command repair_command{
    .name = "repair",
    .usage = "TOPIC [--dry-run] [--json]",
    .summary = "set damage aside, so that a topic can be read and written again",
    .description =
        "Reads all of the topic, and prints one line for each thing that it mends. Every valid "
        "batch stays. Bad bytes go to the partition's bark/quarantine/, and the offsets that were "
        "lost are covered with empty batches, so that readers pass over them and none is used "
        "again.\n"
        "It also rebuilds a head, state, summary, lock file or topic.json that is missing or "
        "unreadable, and says what could not be recovered. Producers and readers may stay at work, "
        "and a repair that was cut short can be run again.",
    .operands = {.least = 1, .most = 1, .first = Completes::topic},
    .groups = repair_groups,
    .run = run_repair};

}  // namespace bark
