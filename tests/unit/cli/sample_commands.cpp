#include "sample_commands.hpp"

#include "cli/command_line.hpp"

namespace bark {
namespace {

constexpr std::array sample_options{Option("-v, --value TEXT", "").repeatable(),
                                    Option("-o, --from, --offset POS", ""),
                                    Option("-n, --lines N", ""),
                                    Option("-f, --follow, -F", ""),
                                    Option("-0, --null", ""),
                                    Option("--whole", "").excludes("--lines --null"),
                                    Option("--wait", "").needs("--lines --from")};
constexpr std::array sample_hints{OptionHint{"-e", "the end is the default"}};

void run_nothing(const Arguments& /*arguments*/, CommandContext& /*context*/) {}

constexpr Command sample_read{.name = "read",
                              .usage = "TOPIC...",
                              .operands = {.min = 1, .max = any_number},
                              .child = Child::accepted,
                              .groups = {OptionGroup{"Options", sample_options}},
                              .hints = sample_hints,
                              .number_option = "--lines",
                              .run = run_nothing};
constexpr Command sample_write{.name = "write",
                               .usage = "TOPIC [FILE]",
                               .operands = {.min = 1, .max = 2},
                               .groups = {OptionGroup{"Options", sample_options}},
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
  arguments.check();
  return arguments;
}

}  // namespace bark
