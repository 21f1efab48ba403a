#include <charconv>

#include "base/quote.hpp"
#include "options/reading.hpp"

namespace bark {
namespace {

constexpr std::array replay_options{
    to_option,
    Option{.letter = 'n', .name = "limit", .value = "N", .help = "Stop after N records."},
    Option{.name = "speed",
           .value = "X",
           .help = "Keep the pace of the records' timestamps, X times faster."},
    Option{.name = "latest",
           .help =
               "Print the topic as a table: each key's last record before --to in its partition, "
               "with deleted keys left out. Filters and --from then choose among those."},
    memory_option};
constexpr std::array replay_groups{OptionGroup{"Start", start_options},
                                   OptionGroup{"Replay", replay_options}, filter_group,
                                   output_group, cluster_group};

constexpr std::array replay_habits = with_common_habits(
    std::array{Habit{"-t", "give the topic with no option, as in 'bark replay orders'"},
               Habit{"--topic", "give the topic with no option, as in 'bark replay orders'"},
               Habit{"-e", "replay always stops at the end; for a pattern, write '--grep REGEX'"},
               Habit{"-f", "'--format TEMPLATE' shapes the output, and 'bark tail -f' follows"},
               Habit{"--timeout-ms", "replay never waits; consume and tail take '--timeout 500ms'"},
               limit_or_count_habit, max_messages_habit});

template <class Kind>
bool is_reversed(const Position& from, const Position& to) {
  const Kind* first = std::get_if<Kind>(&from.value());
  const Kind* last = std::get_if<Kind>(&to.value());
  return first != nullptr && last != nullptr && *last < *first;
}

void warn_if_reversed(const ReadOptions& options, Reporter& reporter) {
  if (!options.from || !options.to) return;
  if (is_reversed<Timestamp>(*options.from, *options.to) ||
      is_reversed<Offset>(*options.from, *options.to)) {
    reporter.warn("--to is before --from, so no record lies between them; swap the two");
  }
}

double parse_speed(std::string_view text) {
  const std::string_view digits = text.substr(0, text.size() - (text.ends_with('x') ? 1 : 0));
  double speed = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), speed).ptr;
  if (end == digits.end() && speed > 0) return speed;
  fail(ErrorKind::usage, "{} is not a number above 0, such as 1, 0.5 or 60", quote(text));
}

void run_replay(const Arguments& arguments, CommandContext& context) {
  arguments.refuse_with("speed", {"count"});
  arguments.require_with("memory", {"latest"});
  const Formatter formatter(format_of(arguments, context));
  ReadOptions options = read_options_of(arguments, context, formatter);
  options.to = position_of(arguments, "to");
  warn_if_reversed(options, context.reporter());
  options.limit = arguments.integer("limit", 0, std::numeric_limits<std::int64_t>::max());
  options.speed = arguments.parsed("speed", parse_speed);
  print_records(arguments, context, formatter, options, ReadLevel::durable);
}

}  // namespace

extern constexpr Command replay_command{
    .name = "replay",
    .usage = "TOPIC... [--from POS] [--to POS]",
    .summary = "print a fixed range of records, and exit",
    .description =
        "Prints each value and a newline, from the beginning to the end as it stood at launch, or "
        "between --from and --to. It saves no position, so the same range always gives the same "
        "output. Each TOPIC may be a quoted glob, such as 'orders.*'.\n"
        "Partitions are merged by timestamp, each in its own order. A range of times selects by "
        "each record's own timestamp, also where those are out of order. Tombstones show, and "
        "count, only with -J, -K or --format.",
    .operands = topic_operands,
    .groups = replay_groups,
    .habits = replay_habits,
    .run = run_replay};

}  // namespace bark
