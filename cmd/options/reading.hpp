#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "jobs/read/read.hpp"
#include "options/cluster.hpp"
#include "text/formatter.hpp"

// What consume, tail and replay have in common: their options, and how records get printed.
namespace bark {

inline constexpr Option partitions_option{.letter = 'p',
                                          .name = "partition",
                                          .value = "LIST",
                                          .help = "Only these partitions, as in 0,2,5-7.",
                                          .repeat = Repeat::collects};
inline constexpr Option from_option{
    .letter = 'o',
    .name = "from",
    .aliases = "--offset",
    .value = "POS",
    .help =
        "Start at POS, inclusive: beginning, end, an offset, -N for the last N of each partition, "
        "offsets by partition as in 0=15,1=22, or a time such as 2026-12-25, today or -3d.",
    .words = "beginning end today yesterday"};
inline constexpr Option to_option{.name = "to",
                                  .value = "POS",
                                  .help = "Stop just before POS.",
                                  .words = "end now today yesterday"};
inline constexpr Option timeout_option{
    .name = "timeout",
    .value = "DURATION",
    .help = "Wait for more records, but stop when none has come for this long."};
inline constexpr Option memory_option{
    .name = "memory",
    .value = "SIZE",
    .help = "Memory for keys (default 256m). More keys than fit take more passes over the log."};
inline constexpr Option skip_missing_option{
    .name = "skip-missing",
    .help = "Where the offsets asked for are gone, warn and go on in place of failing."};

inline constexpr std::array start_options{
    partitions_option, from_option,
    Option{.name = "from-beginning", .help = "The same as --from beginning."}, skip_missing_option};

inline constexpr std::array filter_options{
    Option{.letter = 'k', .name = "key", .value = "KEY", .help = "Only records with this key."},
    Option{.name = "grep",
           .value = "REGEX",
           .help = "Only records whose value has a match for REGEX, in RE2's syntax.",
           .repeat = Repeat::collects},
    Option{.name = "where",
           .value = "TEST",
           .help = "Only records that pass TEST, which is FIELD OP VALUE as in 'user.age >= 18'. "
                   "FIELD is a JSON path, key or header.NAME; OP is ==, !=, <, <=, >, >= or ~. A "
                   "record without the field does not pass.",
           .repeat = Repeat::collects}};

inline constexpr std::array output_options{
    Option{.letter = 'J',
           .name = "json",
           .help = "Print each record as a JSON envelope, which produce -J reads back exactly."},
    Option{.name = "payload-json",
           .help = "With -J, embed a value that is a JSON object or array as it is."},
    Option{.letter = 'K',
           .name = "key-delimiter",
           .value = "STR",
           .help = "Print the key and STR before the value."},
    Option{.letter = 'D',
           .name = "delimiter",
           .value = "STR",
           .help = R"(Print STR after each record, in place of a newline. It may hold \n, \t, \r, )"
                   R"(\xNN, and octal escapes such as \0 and \036.)"},
    Option{.letter = '0', .name = "null", .help = "Print a NUL byte after each record."},
    Option{.name = "format",
           .value = "TEMPLATE",
           .help = "Print TEMPLATE for each record, with no newline added: %s or %v value, %S its "
                   "size, %R its size in four bytes, %k key, %K its size, %h headers, %t topic, %p "
                   "partition, %o offset, %T epoch milliseconds, %d RFC 3339 time, %% a percent "
                   "sign."},
    Option{.name = "count", .help = "Print only how many records there are."}};

inline constexpr OptionGroup filter_group{"Filters (all must hold)", filter_options};
inline constexpr OptionGroup output_group{"Output", output_options};

// The hints that are true for consume, tail and replay alike.
inline constexpr std::array common_reading_habits{
    Habit{"-C",
          "kcat's -C is not needed, as this command reads; for lines of context, pipe the output "
          "into 'grep -C N'"},
    Habit{"--property", "-K, -J and '--format TEMPLATE' shape the output"},
    Habit{"--since", "write '--from -1h' or '--from 2026-12-25'"},
    Habit{"--until", "'bark replay TOPIC --to POS' stops at a time or an offset"},
    Habit{"-G", "'bark consume TOPIC -g GROUP' reads as a group"},
    Habit{"-u", "leave it out: output is flushed whenever there is nothing more to read"},
    Habit{"-Z", "-J shows null keys and values"},
    Habit{"-z", "'-0' ends each record with a NUL byte"}};

template <std::size_t Count>
constexpr auto with_common_habits(const std::array<Habit, Count>& own) {
  std::array<Habit, Count + common_reading_habits.size()> all{};
  std::ranges::copy(common_reading_habits, std::ranges::copy(own, all.begin()).out);
  return all;
}

inline constexpr Habit stops_unless_following_habit{
    "-e", "bark stops at the end unless -f is given; for a pattern, write '--grep REGEX'"};
inline constexpr Habit limit_or_count_habit{
    "-c", "'-n N' limits the number of records, and --count counts them"};
inline constexpr Habit max_messages_habit{"--max-messages", "'-n N' limits the number of records"};
inline constexpr Habit timeout_ms_habit{"--timeout-ms", "write '--timeout 500ms'"};

// Those of consume.
inline constexpr std::array reading_habits = with_common_habits(std::array{
    Habit{"-t", "give the topic with no option, as in 'bark consume orders'"},
    Habit{"--topic", "give the topic with no option, as in 'bark consume orders'"},
    stops_unless_following_habit, limit_or_count_habit, max_messages_habit, timeout_ms_habit});

inline constexpr Operands topic_operands{
    .least = 1, .most = any_number, .first = Completes::topic, .rest = Completes::topic};

// From memory_option.
[[nodiscard]] std::int64_t memory_of(const Arguments& arguments);
// From partitions_option. None stands for all.
[[nodiscard]] std::vector<PartitionId> chosen_partitions(const Arguments& arguments);
// From filter_group.
[[nodiscard]] FilterOptions filter_of(const Arguments& arguments);
// From output_group, for stdout.
[[nodiscard]] FormatOptions format_of(const Arguments& arguments, const CommandContext& context);
[[nodiscard]] std::optional<Position> position_of(const Arguments& arguments,
                                                  std::string_view name);
// From the operands, start_options and filter_group, and from --follow and --timeout where the
// command has them. Tombstones are dropped unless the formatter shows them.
[[nodiscard]] ReadOptions read_options_of(const Arguments& arguments, CommandContext& context,
                                          const Formatter& formatter);

// The place that the command line names.
[[nodiscard]] std::unique_ptr<Source> open_source(const Arguments& arguments,
                                                  CommandContext& context, ReadLevel level);

// Prints records on stdout.
class Printer final : public Receiver {
 public:
  Printer(CommandContext& context, const Formatter& formatter)
      : context_(context), formatter_(formatter) {}

  void receive(std::string_view topic, Records records) override;
  void flush() override { context_.out().flush(); }

 private:
  CommandContext& context_;
  const Formatter& formatter_;
};

void refuse_endless_count(const ReadOptions& options);

// Reads, and prints the records or, with --count, their number.
void print_records(const Arguments& arguments, CommandContext& context, const Formatter& formatter,
                   const ReadOptions& options, ReadLevel level);

}  // namespace bark
