#include "inspect/inspect.hpp"

namespace bark {
namespace {

void run_topic_describe(const Arguments& arguments, CommandContext& context) {
  print_topic(TopicView::open(context.log_directory(), arguments.operands()[0]), {},
              form_of(arguments), context);
}

}  // namespace

extern constexpr Command topic_describe_command{.name = "topic describe",
                                                .usage = "TOPIC [--json]",
                                                .summary = "show a topic's settings and partitions",
                                                .description = "The same as bark inspect TOPIC.",
                                                .examples = R"(
bark topic describe orders
bark topic describe orders --json)",
                                                .operands = one_topic,
                                                .groups = {json_group},
                                                .run = run_topic_describe};

}  // namespace bark
