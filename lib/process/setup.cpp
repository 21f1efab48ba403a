#include "process/setup.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/limits.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

struct Inherited {
  rlimit descriptors{};
  sighandler_t on_closed_pipe = SIG_DFL;
  sighandler_t on_file_size = SIG_DFL;
} inherited;

}  // namespace

void prepare_process() {
  for (int descriptor = 0; descriptor <= 2; ++descriptor) {
    // Open it in the wrong direction, so that using it still fails.
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == 0 ? O_WRONLY : O_RDONLY);
  }
  inherited.on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  inherited.on_file_size = std::signal(SIGXFSZ, SIG_IGN);
  if (getrlimit(RLIMIT_NOFILE, &inherited.descriptors) != 0) return;
  rlimit raised = inherited.descriptors;
  raised.rlim_cur = std::max(raised.rlim_cur, std::min<rlim_t>(raised.rlim_max, max_descriptors));
  setrlimit(RLIMIT_NOFILE, &raised);
}

void restore_process_for_child() {
  std::signal(SIGPIPE, inherited.on_closed_pipe);
  std::signal(SIGXFSZ, inherited.on_file_size);
  if (inherited.descriptors.rlim_max != 0) setrlimit(RLIMIT_NOFILE, &inherited.descriptors);
}

std::optional<std::chrono::nanoseconds> time_waited_for_processor() {
  static const int file = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
  std::array<char, 80> line{};  // the time run, the time waited, and the number of turns
  if (pread(file, line.data(), line.size(), 0) <= 0) return std::nullopt;
  const std::vector<std::string_view> fields = split({line.data(), line.size()}, ' ');
  const std::optional<std::int64_t> waited =
      fields.size() > 1 ? to_integer(fields[1]) : std::nullopt;
  if (!waited) return std::nullopt;
  return std::chrono::nanoseconds(*waited);
}

}  // namespace bark
