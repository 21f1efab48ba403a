#include "inspect.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

constexpr std::array overview_columns{Column{"TOPIC", "topic"}, Column{"PARTITIONS", "partitions"},
                                      Column{"RECORDS", "records"}, Column{"SIZE", "bytes"},
                                      Column{"NEWEST", "newest_timestamp"}};

Row overview_row(const TopicView& topic) {
  PartitionFacts total;
  for (const PartitionId id : topic.partitions) {
    const PartitionFacts facts = topic.open_partition(id)->facts();
    total.records += facts.records;
    total.bytes += facts.bytes;
    total.times.add(facts.times);
  }
  return {topic.name, topic.partitions.size(), total.records, Cell::size(total.bytes),
          newest_cell(total.times)};
}

}  // namespace

void print_overview(const LogDirectory& directory, Form form, Context& context) {
  const std::vector<std::string> names =
      open_directory_source(directory, ReadLevel::written)->topic_names();
  if (names.empty() && context.terminal().is_present()) {
    context.reporter().note(format("no topics in {}", directory.path()));
  }
  Table table(context, form, overview_columns);
  std::optional<Error> damage;
  for (const std::string& name : names) {
    // One topic that is damaged, or was deleted just now, should not hide the others.
    try {
      table.add(overview_row(TopicView::open(directory, name)));
    } catch (const Error& error) {
      if (error.fault() == Fault::not_found) continue;
      if (error.fault() != Fault::damaged) throw;
      if (damage) context.reporter().warn(damage->what());
      damage = error;
    }
  }
  table.finish();
  if (damage) throw Error(*damage);
}

}  // namespace bark
