#include <unistd.h>

#include "cli/command_context.hpp"
#include "sample_commands.hpp"
#include "screen.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

// Asks for confirmation with `screen` as all three standard streams.
bool confirmed_on(const Screen& screen) {
  Output out(screen.descriptor(), "the screen");
  Console console(screen.descriptor());
  CommandContext context(parse_line({"topic", "create"}), out, console);
  const int real_stdin = dup(STDIN_FILENO);
  dup2(screen.descriptor(), STDIN_FILENO);
  const bool confirmed = context.confirm("go on?");
  dup2(real_stdin, STDIN_FILENO);
  close(real_stdin);
  return confirmed;
}

TEST_CASE("only y or yes confirms") {
  const Screen screen(Screen::Kind::terminal);
  for (const std::string answer : {"y", "YES", "", "n", "yesterday"}) {
    CAPTURE(answer);
    screen.type(answer + "\n");
    CHECK(confirmed_on(screen) == (answer == "y" || answer == "YES"));
    CHECK(screen.take() == "bark: go on? [y/N] ");
  }
}

TEST_CASE("without a terminal, nothing is asked and nothing is confirmed") {
  const Screen screen(Screen::Kind::file);
  CHECK_FALSE(confirmed_on(screen));
  CHECK(screen.take().empty());
}

}  // namespace
}  // namespace bark
