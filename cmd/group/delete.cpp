#include "cli/command_context.hpp"
#include "group/admin.hpp"

namespace bark {
namespace {

constexpr std::array group_delete_options{
    Option("--force",
           "Delete the group even if 'bark pipe' has left a chunk pending. Only part of that "
           "chunk's output may then be stored.")};

void run_group_delete(const Arguments& arguments, CommandContext& context) {
  const LogDirectory directory = context.log_directory();
  directory.check_writable();
  const std::vector<std::string>& operands = arguments.operands();
  const Group group = Group::open(directory, operands[0]);
  const IfPending if_pending = arguments.has("force") ? IfPending::discard : IfPending::refuse;
  if (operands.size() == 1) return delete_group(group, if_pending);
  delete_group_topic(group, Topic::open(directory, operands[1]), if_pending);
}

}  // namespace

extern constexpr Command group_delete_command{
    .name = "group delete",
    .usage = "GROUP [TOPIC] [--force]",
    .summary = "delete a group's offsets",
    .description =
        "Removes the group's offsets in TOPIC, or in every topic. No live member may be reading "
        "them.",
    .examples = R"(
# Save the group's offsets, and then delete them.
bark group describe billing --json >offsets.json && bark group delete billing)",
    .operands = {1, 2, Completes::group, Completes::topic},
    .groups = {OptionGroup{"Options", group_delete_options}},
    .run = run_group_delete};

}  // namespace bark
