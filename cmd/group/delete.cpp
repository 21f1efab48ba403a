#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "group/admin.hpp"

namespace bark {
namespace {

constexpr std::array group_delete_options{
    Option{.name = "force",
           .help = "Also if 'bark pipe' has left a chunk pending. Its output may then stay half "
                   "stored."}};
constexpr std::array group_delete_groups{OptionGroup{"Options", group_delete_options}};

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
    .summary = "forget a group's offsets",
    .description = "Removes the group from every topic. It must have no live members.",
    .operands = {.least = 1, .most = 1, .first = Completes::group},
    .groups = group_delete_groups,
    .run = run_group_delete};

}  // namespace bark
