#include "os/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "os/alarm.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"
#include "os/write_behind.hpp"

namespace bark {

Output::Output(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)) {}

Output::~Output() = default;

void Output::flush() {
  catch_up();
  // Each user has a quota of pipe memory, so only bulk output takes of it.
  if (buffer_.size() > 64 * kib && !std::exchange(widened_, true)) widen_pipe(descriptor_);
  const std::string_view bytes = buffer_.view();
  buffer_.clear();
  write_all(bytes);
}

void Output::flush_behind() {
  // A huge record would double the memory that it takes.
  if (!writer_ || buffer_.size() > 16 * flush_bytes) {
    flush();
    if (std::exchange(had_bulk_, true) || !unread() || processor_count() < 2) return;
    try {
      writer_ = std::make_unique<WriteBehind>(descriptor_);
    } catch (const std::system_error&) {
      return;  // we go on writing by ourselves
    }
    return;
  }
  catch_up();
  std::swap(buffer_, behind_);
  writer_->start(behind_.view());
}

void Output::catch_up() {
  if (behind_.empty()) return;
  const std::size_t done = writer_->finish();
  written_ += static_cast<std::int64_t>(done);
  const std::string_view rest = behind_.view().substr(done);
  behind_.clear();
  try {
    write_all(rest);
  } catch (const Error&) {
    buffer_.clear();
    throw;
  }
}

void Output::write_all(std::string_view bytes) {
  while (!bytes.empty()) bytes.remove_prefix(write_some(bytes));
}

std::size_t Output::write_some(std::string_view bytes) {
  // Once asked to stop, we still serve a reader that reads, but do not wait for one that is stuck.
  constexpr Duration grace{250};
  std::optional<Alarm> alarm;
  if (stop_requested()) alarm.emplace(grace);
  const ssize_t done = ::write(descriptor_, bytes.data(), bytes.size());
  if (done >= 0) {
    written_ += done;
    return done;
  }
  const int code = errno;
  if (code == EPIPE) fail(Fault::output_closed, "cannot write {}: its reader has left", name_);
  if (code != EINTR && code != EAGAIN) fail_system(code, "cannot write {}", name_);
  pollfd room{descriptor_, POLLOUT, 0};
  const bool stuck = code == EINTR || poll(&room, 1, static_cast<int>(grace.count())) <= 0;
  if (stuck && alarm) fail(Fault::interrupted, "stopped while writing {}", name_);
  return 0;
}

std::optional<std::int64_t> Output::unread() const {
  struct stat status {};
  int bytes = 0;
  // A socket answers too, but of the other direction.
  if (fstat(descriptor_, &status) != 0 || !S_ISFIFO(status.st_mode) ||
      ioctl(descriptor_, FIONREAD, &bytes) != 0) {
    return std::nullopt;
  }
  return bytes;
}

bool Output::reader_left() const {
  pollfd state{descriptor_, 0, 0};
  return poll(&state, 1, 0) > 0;
}

void widen_pipe(int descriptor) { fcntl(descriptor, F_SETPIPE_SZ, static_cast<int>(mib)); }

}  // namespace bark
