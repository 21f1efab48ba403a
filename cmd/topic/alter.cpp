#include "base/limits.hpp"
#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

constexpr std::array topic_alter_options{
    Option{.letter = 'p',
           .name = "partitions",
           .value = "N",
           .help = "How many partitions it is to have in all, up to 4096."}};
constexpr std::array topic_alter_groups{OptionGroup{"Options", topic_alter_options}};
constexpr std::array topic_alter_habits{
    Habit{"--config", "'bark topic config TOPIC NAME=VALUE' changes a setting"}};

void run_topic_alter(const Arguments& arguments, CommandContext& context) {
  const std::optional<std::int64_t> wanted = arguments.integer("partitions", 1, max_partitions);
  if (!wanted) fail(ErrorKind::usage, "say how many partitions with --partitions N");
  const std::string& name = arguments.operands()[0];
  PartitionId before = 0;
  change_topic(context.log_directory(), name, [&](const Topic& /*topic*/, TopicFile& file) {
    before = std::exchange(file.partitions, static_cast<PartitionId>(*wanted));
    if (file.partitions < before) {
      fail(ErrorKind::usage, "topic {} has {} partitions and cannot shrink; copy it into a new one",
           quote(name), before);
    }
  });
  if (*wanted == before) return;
  context.reporter().warn(
      format("keys of {} will move: their new records may go to another partition than their old "
             "ones, and order and compaction hold only within a partition",
             quote(name)));
}

}  // namespace

extern constexpr Command topic_alter_command{
    .name = "topic alter",
    .usage = "TOPIC --partitions N",
    .summary = "add partitions to a topic",
    .description =
        "Adds empty partitions, which running producers, followers and groups take up. Stored "
        "records stay where they are, so a key's new records may go to another partition than its "
        "old ones.",
    .operands = {.least = 1, .most = 1, .first = Completes::topic},
    .groups = topic_alter_groups,
    .habits = topic_alter_habits,
    .run = run_topic_alter};

}  // namespace bark
