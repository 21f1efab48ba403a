#include "cli/command_context.hpp"
#include "cli/help_text.hpp"

namespace bark {
namespace {

void run_help(const Arguments& arguments, CommandContext& context) {
  CommandLine subject("bark");
  for (const std::string& word : arguments.operands()) subject.add(word);
  context.out().write(help_text(subject, context.terminal()));
}

}  // namespace

extern constexpr Command help_command{
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "explain a command",
    .description =
        "Prints the usage, options and examples of COMMAND, or else the list of commands.",
    .examples = R"(
bark help produce
bark help topic create)",
    .operands = {.max = 2, .first = Completes::command, .rest = Completes::command},
    .run = run_help};

}  // namespace bark
