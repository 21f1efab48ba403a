#include "base/quote.hpp"
#include "cli/command_context.hpp"
#include "group/offsets/broker_groups.hpp"
#include "group/offsets/group.hpp"

namespace bark {
namespace {

void run_group_list(const Arguments& /*arguments*/, CommandContext& context) {
  const LogDirectory directory = context.log_directory_to_list();
  const std::vector<std::string> names = directory.kind() == DirectoryKind::foreign
                                             ? BrokerGroups(directory).names()
                                             : Group::names_in(directory);
  for (const std::string& name : names) context.out().write(printable(name) + "\n");
}

}  // namespace

extern constexpr Command group_list_command{
    .name = "group list",
    .summary = "print the names of the groups",
    .description = "Prints each group that has offsets in any topic, one to a line.",
    .examples = R"(
bark group list)",
    .run = run_group_list};

}  // namespace bark
