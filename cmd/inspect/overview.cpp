#include "group/offsets/all_groups.hpp"
#include "inspect/inspect.hpp"
#include "options/maintenance.hpp"

namespace bark {
namespace {

constexpr std::array overview_columns{Column{"TOPIC", "topic"},
                                      Column{"PARTITIONS", "partitions"},
                                      Column{"RECORDS", "records"},
                                      Column{"SIZE", "bytes"},
                                      Column{"NEWEST", "newest_timestamp", 1},
                                      Column{"GROUP LAG", "group_lag"}};

Cell group_lag_cell(const TopicView& topic, AllGroups& groups, Form form) {
  Cell::Object lags;
  for (const GroupSummary& group : groups.readers_of(topic.name)) {
    lags.push_back({group.name, group.lag});
  }
  return lags.empty() && form == Form::text ? Cell() : Cell::object(std::move(lags));
}

Row overview_row(const TopicView& topic, AllGroups& groups, Form form) {
  PartitionFacts total;
  for (const PartitionId id : topic.partitions) {
    const PartitionFacts facts = topic.open_partition(id)->facts();
    total.records += facts.records;
    total.bytes += facts.bytes;
    total.times.add(facts.times);
  }
  return {topic.name,
          topic.partitions.size(),
          total.records,
          Cell::size(total.bytes),
          newest_cell(total.times),
          group_lag_cell(topic, groups, form)};
}

}  // namespace

void print_overview(const LogDirectory& directory, Form form, CommandContext& context) {
  TopicViews views(directory);
  const std::vector<std::string> names = views.names();
  if (names.empty()) context.note_on_terminal(format("no topics in {}", directory.path()));
  AllGroups groups(directory);
  // One topic that cannot be read, or was deleted just now, should not hide the others.
  KeepGoingRunner runner(context.reporter());
  std::vector<Row> rows;
  for (const std::string& name : names) {
    runner.run([&] {
      try {
        rows.push_back(overview_row(views.open(name), groups, form));
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::not_found) throw;
      }
    });
  }
  print_then_throw(runner, [&] { print_table(context, form, overview_columns, rows); });
}

}  // namespace bark
