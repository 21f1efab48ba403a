#include "audit/topic_view.hpp"
#include "base/units.hpp"
#include "group/topic_admin.hpp"
#include "options/maintenance.hpp"

namespace bark {
namespace {

// Returns a phrase such as "12 records".
std::string records_in(const LogDirectory& directory, const std::string& name) {
  try {
    const TopicView topic = TopicView::open(directory, name);
    std::int64_t records = 0;
    for (const PartitionId id : topic.partitions)
      records += topic.open_partition(id)->facts().records;
    return format_count(records, "record");
  } catch (const Error&) {
    return "records";  // a topic that cannot be read can still be deleted
  }
}

void run_topic_delete(const Arguments& arguments, CommandContext& context) {
  const LogDirectory directory = context.log_directory();
  const std::string& name = arguments.operands()[0];
  directory.check_writable();
  const std::optional<TopicFile> file = load_topic_file(directory, name);
  if (!file) throw no_such_topic(name, directory.path().native(), Topic::names_in(directory));
  if (!arguments.has("yes")) {
    require_confirmation(
        arguments, context,
        format("delete topic {} and its {}", quote(name), records_in(directory, name)));
  }
  delete_topic_and_offsets(directory, name, file->id);
}

}  // namespace

extern constexpr Command topic_delete_command{
    .name = "topic delete",
    .usage = "TOPIC [--yes]",
    .summary = "delete a topic and all of its records",
    .description =
        "Removes the topic with its settings, schemas, archived segments and groups' offsets. Its "
        "producers and followers stop with an error, and a later topic of the same name is a new "
        "topic. It asks for confirmation on a terminal, and needs --yes elsewhere.",
    .examples = R"(
# Delete a topic, after confirming how many records will be lost.
bark topic delete scratch)",
    .operands = one_topic,
    .groups = {OptionGroup{"Options", {&yes_option, 1}}},
    .run = run_topic_delete};

}  // namespace bark
