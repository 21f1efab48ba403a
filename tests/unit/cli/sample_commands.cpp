#include "sample_commands.hpp"

#include "cli/command_line.hpp"

namespace bark {
namespace {

constexpr std::array sample_options{
    Option{.letter = 'v', .name = "value", .value = "TEXT", .repeat = Repeat::collects},
    Option{.letter = 'o', .name = "from", .aliases = "--offset", .value = "POS"},
    Option{.letter = 'n', .name = "lines", .value = "N"},
    Option{.letter = 'f', .name = "follow", .aliases = "-F"},
    Option{.letter = '0', .name = "null"},
};
constexpr std::array sample_groups{OptionGroup{"Options", sample_options}};
constexpr std::array sample_habits{Habit{"-e", "the end is the default"}};

void run_nothing(const Arguments& /*arguments*/, CommandContext& /*context*/) {}

constexpr Command sample_read{.name = "read",
                              .usage = "TOPIC...",
                              .operands = {.least = 1, .most = any_number},
                              .child = Child::accepted,
                              .groups = sample_groups,
                              .habits = sample_habits,
                              .number_option = "lines",
                              .run = run_nothing};
constexpr Command sample_write{.name = "write",
                               .usage = "TOPIC [FILE]",
                               .operands = {.least = 1, .most = 2},
                               .groups = sample_groups,
                               .run = run_nothing};
constexpr Command sample_create{.name = "topic create", .run = run_nothing};

}  // namespace

std::span<const Command* const> all_commands() {
  static constexpr std::array table{&sample_read, &sample_create, &sample_write};
  return table;
}

Arguments parse_line(const std::vector<std::string_view>& words, std::string_view program) {
  CommandLine line(program);
  for (const std::string_view word : words) line.add(word);
  Arguments arguments(line);
  arguments.check_operands();
  return arguments;
}

}  // namespace bark
