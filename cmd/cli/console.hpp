#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "cli/terminal.hpp"

namespace bark {

// Writes all that goes to stderr. Each message is one line, escaped and sent in a single write. The
// progress bar shows only on a terminal, and only after a second of work.
class Console final : public Reporter {
 public:
  explicit Console(int descriptor);

  void warn(const Message& message) override;
  void note(const Message& message) override;
  void progress(std::string_view task, std::int64_t done, std::int64_t total) override;
  [[nodiscard]] std::string describe(const Message& message) const override;
  void error(const Message& message);
  // Leaves the cursor after the question.
  void prompt(std::string_view question);

  // Suppresses notes and progress. Warnings stay: one may be the only sign that data was skipped.
  void set_quiet();
  // Clears the progress bar, and disables it from now on.
  void end_progress();

  [[nodiscard]] const Terminal& terminal() const { return terminal_; }

 private:
  void print(std::string_view text);
  void clear_bar();
  void write(std::string_view text) const;

  Terminal terminal_;
  bool quiet_ = false;
  std::atomic<bool> bar_enabled_;
  std::mutex mutex_;
  std::optional<Clock::time_point> next_bar_;
  bool bar_shown_ = false;
};

}  // namespace bark
