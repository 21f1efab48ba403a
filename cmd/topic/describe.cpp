#include "cli/arguments.hpp"
#include "inspect/inspect.hpp"

namespace bark {
namespace {

constexpr std::array topic_describe_options{json_option};
constexpr std::array topic_describe_groups{OptionGroup{"Options", topic_describe_options}};

void run_topic_describe(const Arguments& arguments, CommandContext& context) {
  print_topic(TopicView::open(context.log_directory(), arguments.operands()[0]), {},
              form_of(arguments), context);
}

}  // namespace

extern constexpr Command topic_describe_command{
    .name = "topic describe",
    .usage = "TOPIC [--json]",
    .summary = "show a topic's settings and partitions",
    .description = "The same as bark inspect TOPIC.",
    .operands = {.least = 1, .most = 1, .first = Completes::topic},
    .groups = topic_describe_groups,
    .run = run_topic_describe};

}  // namespace bark
