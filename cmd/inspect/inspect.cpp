#include "inspect/inspect.hpp"

#include <algorithm>

#include "options/reading.hpp"

namespace bark {
namespace {

constexpr std::array inspect_views{
    Option{.name = "segments", .help = "List the topic's segment files."},
    Option{.name = "batches", .help = "List its batches, with file and byte position."},
    Option{.name = "records", .help = "List its records, with sizes and headers."},
    Option{.name = "verify",
           .help = "Check every CRC, record, offset and index entry, of TOPIC or of all topics. "
                   "Print one finding to a line, and exit with 5 if there is any."},
    Option{.name = "stats",
           .help = "Draw the topic: records over time, value sizes, compression, the heaviest keys "
                   "and the skew of its partitions."},
    Option{.name = "prometheus",
           .help = "Print offsets, sizes and lag in Prometheus's text format."},
    json_option};
constexpr std::array inspect_seals{
    Option{.name = "seal",
           .value = "FILE",
           .help = "With --verify, also hold the log against a seal from bark seal, and call each "
                   "of its ranges intact, expired or changed. - is stdin.",
           .completes = Completes::file},
    Option{.name = "allow-expired", .help = "Let ranges pass that start below the log's start."}};
constexpr std::array inspect_range{partitions_option, from_option, to_option};
constexpr std::array inspect_groups{OptionGroup{"Views", inspect_views},
                                    OptionGroup{"Seals", inspect_seals},
                                    OptionGroup{"Range", inspect_range}};

using TopicPrinter = void (*)(const TopicView&, const InspectScope&, Form, CommandContext&);

InspectScope scope_of(const Arguments& arguments) {
  return {chosen_partitions(arguments), position_of(arguments, "from"),
          position_of(arguments, "to")};
}

void check_inspect_options(const Arguments& arguments) {
  arguments.refuse_with("prometheus",
                        {"verify", "stats", "segments", "batches", "records", "json", "partition"});
  arguments.refuse_with("verify", {"stats", "segments", "batches", "records"});
  arguments.refuse_with("stats", {"segments", "batches", "records"});
  arguments.refuse_with("segments", {"batches", "records"});
  arguments.refuse_with("batches", {"records"});
  arguments.require_with("seal", {"verify"});
  arguments.require_with("allow-expired", {"seal"});
  for (const std::string_view end : {"from", "to"}) {
    arguments.require_with(end, {"segments", "batches", "records", "stats"});
  }
}

void refuse_options(const Arguments& arguments, std::initializer_list<std::string_view> options,
                    std::string_view need) {
  for (const std::string_view option : options) {
    if (arguments.has(option)) fail(ErrorKind::usage, "--{} needs {}", option, need);
  }
}

void refuse_topic_options(const Arguments& arguments) {
  refuse_options(arguments, {"segments", "batches", "records", "stats", "partition"},
                 "a TOPIC, a partition's folder or a .log file");
}

// `print` gives the view for when no other is asked for.
void inspect_topic(const TopicView& topic, TopicPrinter print, const Arguments& arguments,
                   CommandContext& context) {
  if (arguments.has("segments")) print = print_segments;
  if (arguments.has("batches")) print = print_batches;
  if (arguments.has("records")) print = print_record_list;
  if (arguments.has("stats")) print = print_stats;
  print(topic, scope_of(arguments), form_of(arguments), context);
}

void inspect_directory(const LogDirectory& directory, const std::optional<std::string>& topic,
                       const Arguments& arguments, CommandContext& context) {
  directory.warn_if_locks_are_not_shared();
  const Form form = form_of(arguments);
  const InspectScope scope = scope_of(arguments);
  if (!topic) refuse_topic_options(arguments);
  if (const std::optional<std::string> seal = arguments.value("seal")) {
    const SealRules rules{*seal, arguments.has("allow-expired") ? Expired::allow : Expired::fail};
    return run_seal_check(directory, topic, scope, rules, form, context);
  }
  if (arguments.has("verify")) return run_verify(directory, topic, scope, form, context);
  if (arguments.has("prometheus")) return print_prometheus(directory, topic, context);
  if (!topic) return print_overview(directory, form, context);
  inspect_topic(TopicView::open(directory, *topic), print_topic, arguments, context);
}

void inspect_path(const Path& path, const Arguments& arguments, CommandContext& context) {
  const PathKind kind = kind_of_path(path);
  if (kind == PathKind::log_directory) {
    return inspect_directory(LogDirectory(path), std::nullopt, arguments, context);
  }
  refuse_options(arguments, {"seal", "prometheus"}, "a whole log directory, or a TOPIC");
  if (arguments.has("verify")) {
    refuse_topic_options(arguments);
    return run_verify_path(path, kind, form_of(arguments), context);
  }
  if (kind == PathKind::partition || kind == PathKind::log) {
    return inspect_topic(view_of_path(path, context.reporter()),
                         kind == PathKind::log ? print_batches : print_topic, arguments, context);
  }
  refuse_topic_options(arguments);
  print_index(path, kind, form_of(arguments), context);
}

void run_inspect(const Arguments& arguments, CommandContext& context) {
  check_inspect_options(arguments);
  std::optional<std::string> operand;
  if (!arguments.operands().empty()) operand = arguments.operands()[0];
  if (operand && is_path_operand(*operand))
    return inspect_path(context.path(*operand), arguments, context);
  inspect_directory(context.log_directory_to_list(), operand, arguments, context);
}

// Past the bounds that a consumer has, a broker may hold more.
std::optional<Offset> resolve_stored(const Position& position, PartitionView& view) {
  if (std::holds_alternative<Position::End>(position.value())) return view.stored().end;
  return position.resolve(view.log());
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
    const OffsetRange stored = view->stored();
    OffsetRange range = stored;
    if (from) range.begin = resolve_stored(*from, *view).value_or(range.begin);
    if (range.begin < stored.begin || range.begin > stored.end) {
      throw view->log().out_of_range(range.begin, stored);
    }
    if (to) range.end = resolve_stored(*to, *view).value_or(range.end);
    range.end = std::clamp(range.end, range.begin, stored.end);
    visit(*view, range);
  }
}

extern constexpr Command inspect_command{
    .name = "inspect",
    .usage =
        "[--json]\nTOPIC|PATH [--segments | --batches | --records | --stats] [--json]\n"
        "[TOPIC|PATH] --verify [--seal FILE [--allow-expired]] [--json]\n[TOPIC|PATH] --prometheus",
    .summary = "show what topics, segments and batches hold",
    .description =
        "With no TOPIC, lists every topic. With one, shows its settings, its partitions and who "
        "holds their locks, or lists its segments, batches or records. The JSON has every field; "
        "the tables leave out those that are seldom of interest.\n"
        "A PATH has a slash, or is named like a segment's file. It may be a log directory, a "
        "partition's folder, or one .log, .index, .timeindex or .txnindex file, whether Bark or a "
        "Kafka broker wrote it, or a KRaft .checkpoint. A .log or .checkpoint file shows its "
        "batches, and an index its entries.\n"
        "It never writes and takes no lock, so it is safe on a live log.",
    .operands = {.most = 1, .first = Completes::topic},
    .groups = inspect_groups,
    .run = run_inspect};

}  // namespace bark
