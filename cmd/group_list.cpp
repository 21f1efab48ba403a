#include "cli/arguments.hpp"
#include "cli/context.hpp"
#include "group/group.hpp"

namespace bark {
namespace {

void run_group_list(const Arguments& /*arguments*/, Context& context) {
  for (const std::string& name : Group::names_in(context.log_directory())) {
    context.out().write(name + "\n");
  }
}

}  // namespace

extern constexpr Command group_list_command{
    .name = "group list",
    .summary = "print the names of the groups",
    .description = "Prints each group that has a place in some topic, one to a line.",
    .run = run_group_list};

}  // namespace bark
