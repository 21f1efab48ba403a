#include "cli/console.hpp"

#include <cstdlib>
#include <thread>

#include "screen.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

TEST_CASE("a message is one line, whatever bytes it quotes") {
  const Screen screen(Screen::Kind::file);
  Console console(screen.descriptor());
  console.warn("a\nb\033[2J");
  console.note("c\r");
  console.error("d\xff");
  CHECK(screen.take() == "bark: warning: a\\nb\\x1b[2J\nbark: c\\r\nbark: d\\xff\n");
}

TEST_CASE("quiet mode drops notes, and keeps warnings and errors") {
  const Screen screen(Screen::Kind::file);
  Console console(screen.descriptor());
  console.set_quiet();
  console.note("a");
  console.warn("b");
  console.error("c");
  CHECK(screen.take() == "bark: warning: b\nbark: c\n");
}

TEST_CASE("a terminal has colour, unless it is dumb or NO_COLOR is set") {
  const Screen screen(Screen::Kind::terminal);
  const Terminal terminal(screen.descriptor());
  CHECK(terminal.styled(Style::red, "a") == "\033[31ma\033[0m");
  SUBCASE("NO_COLOR") {
    setenv("NO_COLOR", "1", 1);  // NOLINT(concurrency-mt-unsafe): the test has one thread
  }
  SUBCASE("dumb") {
    setenv("TERM", "dumb", 1);  // NOLINT(concurrency-mt-unsafe): the test has one thread
  }
  CHECK(terminal.styled(Style::red, "a") == "a");
}

TEST_CASE("a progress bar appears after a second, only on a terminal, fits it, and is cleared") {
  const Screen screen(Screen::Kind::terminal);
  const Screen file(Screen::Kind::file);
  Console console(screen.descriptor());
  Console file_console(file.descriptor());
  Console quiet(screen.descriptor());
  quiet.set_quiet();
  const auto next_bar = [&] {
    std::string bar;
    for (; bar.empty(); std::this_thread::sleep_for(Duration{10})) {
      file_console.progress("task", 1, 4);
      quiet.progress("task", 3, 4);
      console.progress("compacting a topic with a very long name", 1, 4);
      bar = screen.take();
    }
    return bar;
  };

  const Clock::time_point start = Clock::now();
  CHECK(next_bar() == "\r\033[K 25% [######..................] compacting a topi");
  CHECK(Clock::now() - start >= Duration{1000});
  CHECK(file.take().empty());

  console.note("a");
  CHECK(screen.take() == "\r\033[Kbark: a\n");
  next_bar();
  console.progress("task", 4, 4);
  CHECK(screen.take() == "\r\033[K");
  next_bar();
  console.end_progress();
  CHECK(screen.take() == "\r\033[K");
}

}  // namespace
}  // namespace bark
