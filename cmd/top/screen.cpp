#include "top/screen.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>

namespace bark {
namespace {

// xterm's private modes for the alternate screen, the cursor and wrapping at the right edge.
constexpr std::string_view enter_screen = "\033[?1049h\033[?25l\033[?7l";
constexpr std::string_view leave_screen = "\033[?7h\033[?25h\033[?1049l";

}  // namespace

Screen::Screen(CommandContext& context) : out_(context.out()) {
  context.prepare_output();
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH}) {
    sigaddset(&handled, signal);
  }
  signals_ = Descriptor(signalfd(-1, &handled, SFD_CLOEXEC));
  if (!signals_.is_open()) fail_system(errno, "cannot watch for signals");
  pthread_sigmask(SIG_BLOCK, &handled, &mask_before_);
  enter();
}

Screen::~Screen() {
  leave();
  pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
}

void Screen::enter() {
  // A background process that touched the keyboard would be stopped.
  termios keyboard{};
  if (tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &keyboard) == 0) {
    keyboard_before_ = keyboard;
    keyboard.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    keyboard.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &keyboard);
  }
  out_.write(enter_screen);
}

void Screen::leave() try {
  if (const auto before = std::exchange(keyboard_before_, {})) {
    tcsetattr(STDIN_FILENO, TCSANOW, &*before);
  }
  out_.write(leave_screen);
  out_.flush();
} catch (const Error&) {
  return;  // The terminal has gone.
}

void Screen::draw(const std::vector<std::string>& lines) {
  // Each row is cleared as it is written, since clearing the whole screen first would flicker.
  for (std::size_t row = 0; row < lines.size(); ++row) {
    out_.write(
        format("\033[{};1H\033[{}{}", row + 1, row + 1 < lines.size() ? 'K' : 'J', lines[row]));
  }
  out_.flush();
}

Screen::Event Screen::wait_until(Clock::time_point deadline) {
  do {
    std::array<pollfd, 2> watched{
        {{signals_.get(), POLLIN, 0}, {keyboard_before_ ? STDIN_FILENO : -1, POLLIN, 0}}};
    const timespec timeout = time_until(deadline);
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    signalfd_siginfo caught{};
    if (watched[0].revents != 0 && read(signals_.get(), &caught, sizeof caught) > 0) {
      if (caught.ssi_signo != SIGWINCH) act_on(static_cast<int>(caught.ssi_signo));
      return Event::redraw;
    }
    if (watched[1].revents != 0 && read_quit_key()) return Event::quit;
  } while (Clock::now() < deadline);
  return Event::deadline;
}

// Lets the signal have its usual effect, and returns if the process goes on.
void Screen::act_on(int signal) {
  leave();
  sigset_t blocked;
  std::raise(signal);
  pthread_sigmask(SIG_SETMASK, &mask_before_, &blocked);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  enter();
}

bool Screen::read_quit_key() {
  std::array<char, 64> keys{};
  if (read(STDIN_FILENO, keys.data(), keys.size()) <= 0) return true;  // the terminal has gone
  return std::ranges::any_of(keys, [](char key) { return key == 'q' || key == 'Q'; });
}

}  // namespace bark
