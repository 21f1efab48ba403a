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
  delete_group(Group::open(directory, arguments.operands()[0]),
               arguments.has("force") ? IfPending::discard : IfPending::refuse);
}

}  // namespace

extern constexpr Command group_delete_command{
    .name = "group delete",
    .usage = "GROUP [--force]",
    .summary = "delete a group's offsets",
    .description =
        "Removes the group's offsets in every topic. The group must have no live members.",
    .examples = R"(
# Save the group's offsets, and then delete them.
bark group describe billing --json >offsets.json && bark group delete billing)",
    .operands = one_group,
    .groups = {OptionGroup{"Options", group_delete_options}},
    .run = run_group_delete};

}  // namespace bark
