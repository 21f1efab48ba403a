#include "cli/console.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "cli/hints.hpp"
#include "process/output.hpp"

namespace bark {
namespace {

constexpr Duration delay_of_first_bar{1000};
constexpr Duration delay_between_bars{100};
constexpr std::string_view erase_line = "\r\033[K";

// The bar is kept narrower than the terminal, because a line that has wrapped cannot be erased.
std::string draw_bar(std::string_view task, double fraction, std::size_t columns) {
  constexpr std::size_t cells = 24;
  const auto filled = static_cast<std::size_t>(fraction * cells);
  std::string bar =
      format("{:3}% [{}{}] {}", static_cast<int>(fraction * 100), std::string(filled, '#'),
             std::string(cells - filled, '.'), printable(task));
  while (display_width(bar) >= columns || !is_utf8(bar)) bar.pop_back();
  return bar;
}

}  // namespace

Console::Console(int descriptor) : terminal_(descriptor), bar_enabled_(terminal_.is_capable()) {}

void Console::warn(const Message& message) {
  print(format("bark: {} {}\n", terminal_.styled(Style::yellow, "warning:"),
               printable(with_hints(message))));
}

void Console::note(const Message& message) {
  if (!quiet_) print(format("bark: {}\n", printable(with_hints(message))));
}

void Console::error(const Message& message) {
  print(format("{} {}\n", terminal_.styled(Style::red, "bark:"), printable(with_hints(message))));
}

std::string Console::describe(const Message& message) const { return with_hints(message); }

void Console::prompt(std::string_view question) { print(format("bark: {} ", printable(question))); }

void Console::progress(std::string_view task, std::int64_t done, std::int64_t total) {
  if (!bar_enabled_.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (!next_bar_) next_bar_ = now + delay_of_first_bar;
  if (done >= total || total <= 0) {
    clear_bar();
  } else if (bar_enabled_ && now >= *next_bar_) {
    next_bar_ = now + delay_between_bars;
    const double fraction = std::max(0.0, static_cast<double>(done) / static_cast<double>(total));
    write(std::string(erase_line) + draw_bar(task, fraction, terminal_.width()));
    bar_shown_ = true;
  }
}

void Console::set_quiet() {
  quiet_ = true;
  end_progress();
}

void Console::end_progress() {
  const std::scoped_lock lock(mutex_);
  bar_enabled_ = false;
  clear_bar();
}

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  clear_bar();
  write(text);
}

void Console::clear_bar() {
  if (std::exchange(bar_shown_, false)) write(erase_line);
}

void Console::write(std::string_view text) const {
  try {
    Output output(terminal_.descriptor(), "stderr");
    output.write(text);
    output.flush();
  } catch (const Error&) {
    // A failure of stderr cannot be reported, and is no reason to stop the work.
  }
}

}  // namespace bark
