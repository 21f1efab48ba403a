#include "base/limits.hpp"
#include "options/maintenance.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

constexpr std::array topic_create_options{
    Option{.letter = 'p',
           .name = "partitions",
           .value = "N",
           .help = "How many partitions it has, up to 4096 (default 1)."},
    Option{.letter = 'c',
           .name = "config",
           .value = "NAME=VALUE",
           .help = "Give a setting, as in retention.ms=7d.",
           .repeat = Repeat::collects,
           .completes = Completes::setting},
    Option{.name = "schema",
           .value = "FILE",
           .help = "Hold every value to this JSON Schema.",
           .completes = Completes::file},
    Option{.name = "if-not-exists", .help = "If the topic exists, leave it as it is and succeed."}};
constexpr std::array topic_create_groups{OptionGroup{"Options", topic_create_options}};
constexpr std::array topic_create_habits{
    Habit{"--topic", "give the topic with no option, as in 'bark topic create orders'"},
    Habit{"--replication-factor", "a directory has no replicas; 'bark mirror' keeps a copy"}};

void run_topic_create(const Arguments& arguments, CommandContext& context) {
  NewTopic wanted{.partitions = static_cast<PartitionId>(
                      arguments.integer("partitions", 1, max_partitions).value_or(1))};
  for (const std::string& setting : arguments.values("config")) wanted.settings.assign(setting);
  wanted.schema = arguments.parsed("schema", read_schema_file);
  create_topic(context.log_directory(), arguments.operands()[0], wanted,
               arguments.has("if-not-exists") ? IfExists::open : IfExists::fail);
  warn_of_missing_unit(wanted.settings, context);
}

}  // namespace

extern constexpr Command topic_create_command{
    .name = "topic create",
    .usage = "TOPIC [-p N] [-c NAME=VALUE]...",
    .summary = "create a topic",
    .description =
        "Creates a topic, and the log directory if need be. produce does that too, so this is for "
        "a topic that needs settings from the start.",
    .operands = {.least = 1, .most = 1},
    .groups = topic_create_groups,
    .habits = topic_create_habits,
    .run = run_topic_create};

}  // namespace bark
