#include "cli/hints.hpp"
#include "group/topic_admin.hpp"
#include "options/maintenance.hpp"

namespace bark {
namespace {

std::string repair_line(const RepairAction& repair, RepairMode mode) {
  std::string line = repair.file.native();
  if (repair.byte) line += format(": byte {}", *repair.byte);
  if (!repair.lost.empty()) line += format(": {} lost", format_offsets(repair.lost));
  return printable(format("{}: {}; {}: {}", line, repair.problem,
                          mode == RepairMode::dry_run ? "to do" : "fix",
                          with_hints(repair.action)));
}

std::string repair_json(const std::string& topic, const RepairAction& repair) {
  const auto offset = [&](Offset value) { return repair.lost.empty() ? Cell() : Cell(value); };
  return Cell::object({{"topic", topic},
                       {"partition", repair.partition},
                       {"file", repair.file.native()},
                       {"byte", repair.byte},
                       {"start_offset", offset(repair.lost.begin)},
                       {"end_offset", offset(repair.lost.end)},
                       {"problem", repair.problem},
                       {"action", with_hints(repair.action)}})
      .json();
}

void run_repair(const Arguments& arguments, CommandContext& context) {
  const std::string& topic = arguments.operands()[0];
  const RepairMode mode = arguments.has("dry-run") ? RepairMode::dry_run : RepairMode::mend;
  const Form form = form_of(arguments);
  // The lines are printed last, so that a stalled or closed pipe cannot stop a repair half way.
  std::string lines;
  try {
    repair_topic_and_groups(context.log_directory(), topic, mode, [&](const RepairAction& repair) {
      lines += (form == Form::json ? repair_json(topic, repair) : repair_line(repair, mode)) + "\n";
    });
  } catch (const Error&) {
    context.print_at_exit(lines);
    throw;
  }
  if (lines.empty() && form == Form::text && context.terminal().is_present()) {
    lines = format("nothing to repair in {}\n", quote(topic));
  }
  context.print_at_exit(lines);
}

}  // namespace

extern constexpr Command repair_command{
    .name = "repair",
    .usage = "TOPIC [--dry-run] [--json]",
    .summary = "quarantine damaged bytes, so that a topic works again",
    .description =
        "Reads the whole topic, and prints one line for each repair. Every valid batch is kept. "
        "Damaged bytes are moved to the partition's bark/quarantine/. Lost offsets are covered "
        "with empty batches, so that readers skip them and none is reused.\n"
        "It also rebuilds a head, state, summary, lock file or topic.json that is missing or "
        "unreadable, and reports what could not be recovered. Producers and readers can keep "
        "running, and an interrupted repair can be run again.",
    .examples = R"(
# Show what is damaged, and then repair it.
bark repair orders --dry-run
bark repair orders)",
    .operands = one_topic,
    .groups = {OptionGroup{"Options", dry_run_options}},
    .run = run_repair};

}  // namespace bark
