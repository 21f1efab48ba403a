#include "base/limits.hpp"
#include "cli/command_context.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

constexpr std::array topic_alter_options{
    Option("-p, --partitions N", "The new total number of partitions, up to 4096.")};
constexpr std::array topic_alter_hints{
    OptionHint{"--config", "'bark topic config TOPIC NAME=VALUE' changes a setting"}};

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
        "Adds empty partitions, which running producers, followers and groups start to use. Stored "
        "records are not moved, so a key's new records may go to a different partition than its "
        "old ones.",
    .examples = R"(
# Raise the number of partitions to six.
bark topic alter orders --partitions 6)",
    .operands = one_topic,
    .groups = {OptionGroup{"Options", topic_alter_options}},
    .hints = topic_alter_hints,
    .run = run_topic_alter};

}  // namespace bark
