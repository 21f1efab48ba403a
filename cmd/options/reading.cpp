#include "options/reading.hpp"

#include <set>

#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "jobs/read/latest.hpp"
#include "kafka/cluster_source.hpp"
#include "maintain/survivors.hpp"
#include "stream/directory_source.hpp"
#include "text/escapes.hpp"

namespace bark {
namespace {

bool given(const Arguments& arguments, std::string_view name) {
  return arguments.declares(name) && arguments.has(name);
}

// kcat's -f takes a template. Ours takes nothing, so the template arrives as a topic.
void check_topic_operands(const Arguments& arguments) {
  for (const std::string& operand : arguments.operands()) {
    if (given(arguments, "follow") && operand.find('%') != std::string::npos) {
      fail(ErrorKind::usage, "-f follows the topic; for a template, write --format {}",
           quote(operand));
    }
  }
}

}  // namespace

std::int64_t memory_of(const Arguments& arguments) {
  return arguments.parsed("memory", parse_size).value_or(default_key_memory);
}

std::vector<PartitionId> chosen_partitions(const Arguments& arguments) {
  std::set<PartitionId> ids;
  for (const auto& list : arguments.parsed_all("partition", parse_partition_list)) {
    ids.insert(list.begin(), list.end());
  }
  return {ids.begin(), ids.end()};
}

FilterOptions filter_of(const Arguments& arguments) {
  // To let the later one count would make an erasure pass over the other in silence.
  if (arguments.values("key").size() > 1) {
    fail(ErrorKind::usage, "--key takes one key; for several, write --where 'key ~ ^(a|b)$'");
  }
  return {.key = arguments.value("key"),
          .greps = arguments.values("grep"),
          .wheres = arguments.values("where")};
}

FormatOptions format_of(const Arguments& arguments, const CommandContext& context) {
  arguments.require_with("payload-json", {"json"});
  arguments.refuse_with("json", {"key-delimiter", "format"});
  arguments.refuse_with("format", {"key-delimiter"});
  arguments.refuse_with("null", {"delimiter"});
  if (arguments.value("format") == "json") {
    fail(ErrorKind::usage, "--format takes a template, such as '%k %s\\n'; for JSON, write -J");
  }
  FormatOptions form{.key_delimiter = arguments.parsed("key-delimiter", parse_escapes),
                     .pattern = arguments.value("format"),
                     .delimiter = arguments.parsed("delimiter", parse_escapes)};
  if (arguments.has("null")) form.delimiter = std::string(1, '\0');
  if (arguments.has("json")) {
    form.envelope = arguments.has("payload-json") ? PayloadForm::json : PayloadForm::string;
  }
  if (context.terminal().is_present()) {
    form.display = context.terminal().has_colour() ? Display::colour : Display::terminal;
  }
  return form;
}

std::optional<Position> position_of(const Arguments& arguments, std::string_view name) {
  return arguments.parsed(
      name, [](const std::string& text) { return Position::parse(text, wall_time()); });
}

ReadOptions read_options_of(const Arguments& arguments, CommandContext& context,
                            const Formatter& formatter) {
  check_topic_operands(arguments);
  arguments.refuse_with("from-beginning", {"from"});
  ReadOptions options{
      .selection = Selection{arguments.operands(), chosen_partitions(arguments), "-n"},
      .from = position_of(arguments, "from"),
      .filter = filter_of(arguments),
      .gaps = arguments.has("skip-missing") ? Gaps::skip : Gaps::fail,
      .output = &context.out()};
  if (!options.filter.greps.empty() || !options.filter.wheres.empty()) {
    options.filter_check =
        std::make_shared<FilterCheck>(Filter(options.filter), context.reporter());
  }
  for (const std::string_view name : {"delimiter", "null", "payload-json"}) {
    if (!given(arguments, "count") || !arguments.has(name)) continue;
    context.reporter().warn(
        format("--{} has no effect with --count, which prints no records; leave it out", name));
  }
  if (arguments.has("from-beginning")) options.from = Position(Position::Beginning{});
  if (!formatter.shows_tombstones()) options.filter.tombstones = Tombstones::drop;
  if (given(arguments, "timeout")) options.timeout = arguments.parsed("timeout", parse_duration);
  if (options.timeout || given(arguments, "follow")) options.at_end = AtEnd::follow;
  return options;
}

std::unique_ptr<Source> open_source(const Arguments& arguments, CommandContext& context,
                                    ReadLevel level) {
  if (const auto cluster = cluster_of(arguments, context)) {
    const bool needs_headers = given(arguments, "json") || given(arguments, "format") ||
                               given(arguments, "where") || given(arguments, "dead-letter");
    return open_cluster_source(*cluster, needs_headers ? HeaderUse::needed : HeaderUse::left_out);
  }
  return open_directory_source(context.log_directory(), level);
}

void Printer::receive(std::string_view topic, Records records) {
  context_.make_way_for_output();
  formatter_.append(topic, records, context_.out().buffer());
  context_.out().flush_if_full();
}

void refuse_endless_count(const ReadOptions& options) {
  if (options.at_end == AtEnd::follow && !options.timeout && !options.limit) {
    fail(ErrorKind::usage, "--count with -f would never print; give --timeout, or leave out -f");
  }
}

void print_records(const Arguments& arguments, CommandContext& context, const Formatter& formatter,
                   const ReadOptions& options, ReadLevel level) {
  const bool counting = arguments.has("count");
  if (counting) refuse_endless_count(options);
  const std::unique_ptr<Source> source = open_source(arguments, context, level);
  if (counting) {
    const std::int64_t count =
        given(arguments, "latest")
            ? count_latest(*source, options, memory_of(arguments), context.reporter())
            : count_records(*source, options, context.reporter());
    context.make_way_for_output();
    return context.out().write(format("{}\n", count));
  }
  // The next command of a pipeline may be writing to the terminal that a bar would be drawn on.
  if (context.out().unread()) context.end_progress();
  Printer printer(context, formatter);
  if (given(arguments, "latest")) {
    return read_latest(*source, options, memory_of(arguments), printer, context.reporter());
  }
  read_records(*source, options, printer, context.reporter());
}

}  // namespace bark
