#include "inspect.hpp"

#include <algorithm>

#include "reading.hpp"

namespace bark {
namespace {

constexpr std::array inspect_views{
    Option{.name = "segments", .help = "List the topic's segment files."},
    Option{.name = "batches", .help = "List its batches, with file and byte position."},
    Option{.name = "records", .help = "List its records, with sizes and headers."},
    Option{.name = "verify",
           .help = "Check every CRC, record, offset and index entry, of TOPIC or of all topics. "
                   "Print one finding to a line, and exit with 5 if there is any."},
    json_option};
constexpr std::array inspect_range{partitions_option, from_option, to_option};
constexpr std::array inspect_groups{OptionGroup{"Views", inspect_views},
                                    OptionGroup{"Range", inspect_range}};

void run_inspect(const Arguments& arguments, Context& context) {
  arguments.refuse_with("verify", {"segments", "batches", "records"});
  arguments.refuse_with("segments", {"batches", "records"});
  arguments.refuse_with("batches", {"records"});
  for (const std::string_view end : {"from", "to"}) {
    arguments.require_with(end, {"segments", "batches", "records"});
  }
  const InspectScope scope{
      arguments.parsed("partition", parse_partition_list).value_or(std::vector<PartitionId>{}),
      position_of(arguments, "from"), position_of(arguments, "to")};
  const Form form = form_of(arguments);
  const LogDirectory directory = context.log_directory();
  if (arguments.operands().empty()) {
    for (const std::string_view option : {"segments", "batches", "records", "partition"}) {
      if (arguments.has(option)) fail(Fault::usage, "--{} needs a TOPIC", option);
    }
    if (arguments.has("verify")) return run_verify(directory, std::nullopt, scope, form, context);
    return print_overview(directory, form, context);
  }
  if (arguments.has("verify")) {
    return run_verify(directory, arguments.operands()[0], scope, form, context);
  }
  const TopicView topic = TopicView::open(directory, arguments.operands()[0]);
  if (arguments.has("segments")) return print_segments(topic, scope, form, context);
  if (arguments.has("batches")) return print_batches(topic, scope, form, context);
  if (arguments.has("records")) return print_record_list(topic, scope, form, context);
  print_topic(topic, scope, form, context);
}

}  // namespace

void InspectScope::for_each(const TopicView& topic,
                            const std::function<void(PartitionView&, OffsetRange)>& visit) const {
  const auto named = [&](const std::vector<PartitionId>& ids) {
    std::vector<PartitionName> names;
    for (const PartitionId id : ids) {
      if (!std::ranges::binary_search(topic.partitions, id)) {
        throw no_such_partition(topic.name, id, topic.partitions.back() + 1);
      }
      names.push_back({topic.name, id});
    }
    return names;
  };
  const std::vector<PartitionName> all = named(topic.partitions);
  const std::vector<PartitionName> chosen = partitions.empty() ? all : named(partitions);
  if (from) from->check_against(chosen, all);
  if (to) to->check_against(chosen, all);
  for (const PartitionName& name : chosen) {
    const std::unique_ptr<PartitionView> view = topic.open_partition(name.id);
    OffsetRange range = view->log().bounds();
    if (from) range.begin = from->resolve_within(view->log()).value_or(range.begin);
    if (to)
      range.end = std::clamp(to->resolve(view->log()).value_or(range.end), range.begin, range.end);
    visit(*view, range);
  }
}

extern constexpr Command inspect_command{
    .name = "inspect",
    .usage = "[--json]\nTOPIC [--segments | --batches | --records] [--json]\n[TOPIC] --verify [--json]",
    .summary = "show what topics, segments and batches hold",
    .description =
        "With no TOPIC, lists every topic. With one, shows its settings, its partitions and who "
        "holds their locks, or lists its segments, batches or records. The JSON has every field; "
        "the tables leave out those that are seldom of interest.\n"
        "It never writes and takes no lock, so it is safe on a live log.",
    .operands = {.most = 1, .first = Completes::topic},
    .groups = inspect_groups,
    .run = run_inspect};

}  // namespace bark
