#pragma once

#include <termios.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "cli/command_context.hpp"
#include "process/descriptor.hpp"

namespace bark {

// Holds the terminal for a full-screen view: the alternate screen, with no cursor and no echo. It
// restores the terminal on destruction, and before a signal ends or suspends the process.
class Screen {
 public:
  enum class Event { deadline, redraw, quit };

  explicit Screen(CommandContext& context);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // Each line must fit the terminal.
  void draw(const std::vector<std::string>& lines);
  // `quit` is the key q. `redraw` follows a resize or a resumption.
  [[nodiscard]] Event wait_until(Clock::time_point deadline);

 private:
  void enter();
  void leave();
  void act_on(int signal);
  [[nodiscard]] static bool read_quit_key();

  Output& out_;
  sigset_t mask_before_{};
  Descriptor signals_;                      // a signalfd
  std::optional<termios> keyboard_before_;  // unset if stdin is not our terminal
};

}  // namespace bark
