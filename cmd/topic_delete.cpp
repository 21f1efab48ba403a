#include "maintaining.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

constexpr std::array topic_delete_options{yes_option};
constexpr std::array topic_delete_groups{OptionGroup{"Options", topic_delete_options}};

void run_topic_delete(const Arguments& arguments, Context& context) {
  const LogDirectory directory = context.log_directory();
  const std::string& name = arguments.operands()[0];
  directory.check_writable();
  if (load_topic_file(directory, name)) {
    require_consent(arguments, context, format("delete topic {} and its records", quote(name)));
  }
  delete_topic(directory, name);
}

}  // namespace

extern constexpr Command topic_delete_command{
    .name = "topic delete",
    .usage = "TOPIC [--yes]",
    .summary = "delete a topic and all of its records",
    .description =
        "Removes the topic with its settings, schemas and archived segments. Its producers and "
        "followers stop with an error, and a later topic of the same name is a new one. It asks "
        "first on a terminal, and needs --yes elsewhere.",
    .operands = {.least = 1, .most = 1, .first = Completes::topic},
    .groups = topic_delete_groups,
    .run = run_topic_delete};

}  // namespace bark
