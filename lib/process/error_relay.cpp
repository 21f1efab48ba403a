#include "process/error_relay.hpp"

#include <unistd.h>

#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/trim.hpp"
#include "process/output.hpp"

namespace bark {
namespace {

// A progress bar ends each state with a CR.
constexpr std::string_view error_line_ends = "\n\r";
constexpr std::size_t longest_held_line = 64 * kib;
constexpr std::size_t longest_remembered_line = 4 * kib;

void write_to_stderr(std::string_view bytes) try {
  Output errors(STDERR_FILENO, "stderr");
  errors.buffer().append(bytes);
  errors.flush();
} catch (const Error&) {
  return;  // There is nowhere to report that stderr is closed or full.
}

}  // namespace

void ErrorRelay::add(std::string_view bytes) {
  remember(bytes);
  held_ += bytes;
  const bool writes_all = !whole_lines_ || held_.size() > longest_held_line;
  const std::size_t ready = writes_all ? held_.size() : held_.find_last_of(error_line_ends) + 1;
  write_to_stderr(std::string_view(held_).substr(0, ready));
  held_.erase(0, ready);
}

std::string ErrorRelay::finish() {
  whole_lines_ = false;
  if (!held_.empty()) write_to_stderr(std::exchange(held_, {}) + '\n');
  end_line();
  return std::move(last_line_);
}

void ErrorRelay::remember(std::string_view bytes) {
  while (true) {
    const std::size_t end = bytes.find_first_of(error_line_ends);
    line_ += bytes.substr(0, std::min(end, longest_remembered_line - line_.size()));
    if (end == std::string_view::npos) return;
    end_line();
    bytes.remove_prefix(end + 1);
  }
}

void ErrorRelay::end_line() {
  if (!trimmed(line_, " \t").empty()) std::swap(last_line_, line_);
  line_.clear();
}

}  // namespace bark
