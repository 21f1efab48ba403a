#include "process/output.hpp"

#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/parallel.hpp"
#include "process/alarm.hpp"
#include "process/signals.hpp"
#include "process/write_behind.hpp"

namespace bark {
namespace {

bool has_socket_option(int descriptor, int option, int wanted) {
  int value = 0;
  socklen_t size = sizeof value;
  return getsockopt(descriptor, SOL_SOCKET, option, &value, &size) == 0 && value == wanted;
}

OutputKind kind_of_output(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return OutputKind::other;
  if (S_ISFIFO(status.st_mode)) return OutputKind::pipe;
  const bool is_unix_stream = S_ISSOCK(status.st_mode) &&
                              has_socket_option(descriptor, SO_DOMAIN, AF_UNIX) &&
                              has_socket_option(descriptor, SO_TYPE, SOCK_STREAM);
  return is_unix_stream ? OutputKind::unix_socket : OutputKind::other;
}

}  // namespace

Output::Output(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)) {}

Output::~Output() = default;

void Output::flush() {
  finish_background_write();
  // Each user has a quota of pipe memory, so enlarge the pipe only for bulk output.
  if (buffer_.size() > 64 * kib && !std::exchange(enlarged_, true)) enlarge_pipe(descriptor_);
  const std::string_view bytes = buffer_.view();
  buffer_.clear();
  write_all(bytes);
}

void Output::flush_in_background() {
  // Write a huge buffer directly: a second one would double the memory in use.
  if (!writer_ || buffer_.size() > 16 * flush_bytes) {
    flush();
    if (std::exchange(had_bulk_, true) || kind() != OutputKind::pipe || processor_count() < 2)
      return;
    try {
      writer_ = std::make_unique<WriteBehind>(descriptor_);
    } catch (const std::system_error&) {
      return;  // with no thread to be had, writes stay synchronous
    }
    return;
  }
  finish_background_write();
  std::swap(buffer_, behind_);
  writer_->start(behind_.view());
}

void Output::finish_background_write() {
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
  // After a stop signal, keep writing while the reader reads, but give up if it is blocked.
  constexpr Duration grace{250};
  std::optional<Alarm> alarm;
  if (stop_requested()) alarm.emplace(grace);
  const ssize_t done = ::write(descriptor_, bytes.data(), bytes.size());
  if (done >= 0) {
    written_ += done;
    return done;
  }
  const int code = errno;
  if (code == EPIPE || (code == ECONNRESET && kind() == OutputKind::unix_socket)) {
    write_failed_ = true;
    fail(ErrorKind::output_closed, "cannot write {}: its reader has left", name_);
  }
  if (code != EINTR && code != EAGAIN) fail_system(code, "cannot write {}", name_);
  pollfd room{descriptor_, POLLOUT, 0};
  const bool stuck = code == EINTR || poll(&room, 1, static_cast<int>(grace.count())) <= 0;
  if (stuck && alarm) fail(ErrorKind::interrupted, "stopped while writing {}", name_);
  return 0;
}

OutputKind Output::kind() const {
  if (!kind_) kind_ = kind_of_output(descriptor_);
  return *kind_;
}

std::optional<std::int64_t> Output::unread() const {
  const OutputKind of_kind = kind();
  int bytes = 0;
  if (of_kind == OutputKind::other ||
      ioctl(descriptor_, of_kind == OutputKind::pipe ? FIONREAD : SIOCOUTQ, &bytes) != 0) {
    return std::nullopt;
  }
  if (of_kind == OutputKind::pipe) return bytes;
  // SIOCOUTQ counts the memory of each write that is not yet read in full. When the reader closes,
  // the kernel frees those writes too, after it has set ECONNRESET on our socket. A write clears
  // that error, and poll does not.
  pollfd state{descriptor_, 0, 0};
  const bool was_discarded =
      write_failed_ || poll(&state, 1, 0) < 0 || (state.revents & POLLERR) != 0;
  return was_discarded ? written_ : bytes;
}

bool Output::reader_has_closed() const {
  pollfd state{descriptor_, 0, 0};
  return poll(&state, 1, 0) > 0;
}

void enlarge_pipe(int descriptor) { fcntl(descriptor, F_SETPIPE_SZ, static_cast<int>(mib)); }

}  // namespace bark
