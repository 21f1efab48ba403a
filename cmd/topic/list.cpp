#include "cli/command_context.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

void run_topic_list(const Arguments& /*arguments*/, CommandContext& context) {
  for (const std::string& name :
       open_directory_source(context.log_directory_to_list(), ReadLevel::written)->topic_names()) {
    context.out().write(name + "\n");
  }
}

}  // namespace

extern constexpr Command topic_list_command{
    .name = "topic list",
    .summary = "print the names of the topics",
    .description = "Prints one name to a line, sorted. For their sizes, run bark inspect.",
    .examples = R"(
bark topic list
# List the topics of another log directory.
bark topic list -d backup)",
    .run = run_topic_list};

}  // namespace bark
