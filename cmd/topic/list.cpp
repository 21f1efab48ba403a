#include "cli/command_context.hpp"
#include "cli/table.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

void run_topic_list(const Arguments& arguments, CommandContext& context) {
  const auto source = open_directory_source(context.log_directory_to_list(), ReadLevel::written);
  print_names(context, form_of(arguments), "topic", source->topic_names());
}

}  // namespace

extern constexpr Command topic_list_command{
    .name = "topic list",
    .usage = "[--json]",
    .summary = "print the names of the topics",
    .description = "Prints one name to a line, sorted. For their sizes, run bark inspect.",
    .examples = R"(
bark topic list
# List the topics of another log directory.
bark topic list -d backup)",
    .groups = {json_group},
    .run = run_topic_list};

}  // namespace bark
