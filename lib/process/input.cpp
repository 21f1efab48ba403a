#include "process/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "process/output.hpp"
#include "process/signals.hpp"

namespace bark {
namespace {

[[noreturn]] void fail_to_read_input(int code, const std::string& name) {
  fail_system(code, "cannot read {}", name == "stdin" ? name : "'" + name + "'");
}

}  // namespace

std::string Input::name_of(const std::string& operand) {
  return operand == "-" ? "stdin" : printable(operand);
}

Input::Input(const std::string& operand) : name_(name_of(operand)) {
  if (operand != "-") {
    descriptor_ = open(operand.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor_ < 0) fail_to_read_input(errno, name_);
  }
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) return;
  if (S_ISDIR(status.st_mode)) {
    if (descriptor_ != STDIN_FILENO) close(descriptor_);
    fail_to_read_input(EISDIR, name_);
  }
  if (S_ISREG(status.st_mode)) {
    size_ = std::max<std::int64_t>(status.st_size - lseek(descriptor_, 0, SEEK_CUR), 0);
    modified_ = Timestamp{status.st_mtim.tv_sec * 1000};
  }
}

Input::~Input() {
  if (descriptor_ != STDIN_FILENO) close(descriptor_);
}

void Input::check(const std::string& operand) {
  struct stat status {};
  if (operand == "-" || stat(operand.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode)) {
    const Input opened(operand);
  } else if (faccessat(AT_FDCWD, operand.c_str(), R_OK, AT_EACCESS) != 0) {
    const int code = errno;
    fail_to_read_input(code, printable(operand));
  }
}

bool Input::is_terminal() const { return isatty(descriptor_) != 0; }

bool Input::wait(Clock::time_point deadline) const {
  if (size_) return true;
  std::array<pollfd, 2> watched{{{descriptor_, POLLIN, 0}, {stop_descriptor(), POLLIN, 0}}};
  const timespec timeout = time_until(deadline);
  return ppoll(watched.data(), watched.size(), &timeout, nullptr) > 0 && watched[0].revents != 0;
}

std::optional<std::size_t> Input::read(std::span<char> into) {
  const ssize_t done = ::read(descriptor_, into.data(), into.size());
  if (done < 0) {
    if (errno != EINTR && errno != EAGAIN) fail_to_read_input(errno, name_);
    return std::nullopt;
  }
  // Each user has a quota of pipe memory, so enlarge the pipe only for bulk input.
  constexpr std::int64_t bulk = 256 * kib;
  if (!size_ && total_read_ < bulk && total_read_ + done >= bulk) enlarge_pipe(descriptor_);
  total_read_ += done;
  return done;
}

std::optional<std::string> Input::read_all(std::int64_t max_bytes) {
  std::string text;
  std::string piece(64 * kib, '\0');
  while (std::ssize(text) <= max_bytes) {
    throw_if_stopped();
    const auto size = wait(Clock::time_point::max()) ? read(piece) : std::nullopt;
    if (size == 0) return text;
    text.append(piece, 0, size.value_or(0));
  }
  return std::nullopt;
}

}  // namespace bark
