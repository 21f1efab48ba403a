#include "reading.hpp"

namespace bark {
namespace {

constexpr std::array consume_options{
    Option{.letter = 'f', .name = "follow", .help = "At the end, keep waiting for more."},
    Option{.letter = 'n', .name = "limit", .value = "N", .help = "Stop after N records."},
    timeout_option};
constexpr std::array consume_groups{OptionGroup{"Consume", consume_options},
                                    OptionGroup{"Start", start_options}, filter_group, output_group,
                                    cluster_group};

void run_consume(const Arguments& arguments, Context& context) {
  const Formatter formatter(format_of(arguments, context));
  ReadOptions options = read_options_of(arguments, context, formatter);
  options.limit = arguments.integer("limit", 0, std::numeric_limits<std::int64_t>::max());
  print_records(arguments, context, formatter, options, ReadLevel::durable);
}

}  // namespace

extern constexpr Command consume_command{
    .name = "consume",
    .usage = "TOPIC... [-f]",
    .summary = "read records to act on",
    .description = "Prints each value and a newline, from the beginning to the end.",
    .operands = topic_operands,
    .groups = consume_groups,
    .habits = reading_habits,
    .run = run_consume};

}  // namespace bark
