#include "cli/command_context.hpp"
#include "cli/table.hpp"
#include "group/offsets/all_groups.hpp"

namespace bark {
namespace {

void run_group_list(const Arguments& arguments, CommandContext& context) {
  const LogDirectory directory = context.log_directory_to_list();
  print_names(context, form_of(arguments), "group", group_names_in(directory));
}

}  // namespace

extern constexpr Command group_list_command{
    .name = "group list",
    .usage = "[--json]",
    .summary = "print the names of the groups",
    .description = "Prints each group that has offsets in any topic, one to a line.",
    .examples = R"(
bark group list)",
    .groups = {json_group},
    .run = run_group_list};

}  // namespace bark
