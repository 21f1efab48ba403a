#include "process/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "process/output.hpp"
#include "process/setup.hpp"
#include "process/signals.hpp"

namespace bark {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  [[nodiscard]] int get() const { return number_; }
  void reset(int number = -1) {
    if (number_ >= 0) close(number_);
    number_ = number;
  }

 private:
  int number_;
};

// All that the child needs between vfork and exec, where it may not allocate.
struct Launch {
  std::vector<char*> words;
  std::vector<char*> environment;
  int input = -1;
  int output = -1;
  pid_t parent = getpid();
  sigset_t signal_mask{};
  volatile int failure = 0;  // an errno, which the child leaves here
};

std::vector<char*> environment_with(const std::vector<std::string>& changes) {
  const auto name_in = [](std::string_view entry) { return entry.substr(0, entry.find('=')); };
  std::vector<char*> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::ranges::count(changes, name_in(*entry), name_in) == 0) entries.push_back(*entry);
  }
  for (const std::string& change : changes) {
    if (name_in(change) != change) entries.push_back(const_cast<char*>(change.c_str()));
  }
  entries.push_back(nullptr);
  return entries;
}

void fill_child_input(int descriptor, std::string_view bytes) {
  if (descriptor < 0) fail_system(errno, "cannot prepare a command's input");
  for (off_t done = 0; done < std::ssize(bytes);) {
    const ssize_t more = pwrite(descriptor, bytes.data() + done, bytes.size() - done, done);
    if (more < 0 && errno != EINTR) fail_system(errno, "cannot prepare a command's input");
    done += std::max<ssize_t>(more, 0);
  }
}

// Runs after vfork, in the parent's memory, so it resets the signal handlers before it unblocks.
[[gnu::noinline]] void exec_child(Launch& launch) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  restore_process_for_child();
  // If the parent dies, another member gets the chunk, so this child must stop working on it.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() == launch.parent && dup2(launch.input, STDIN_FILENO) >= 0 &&
      (launch.output < 0 || dup2(launch.output, STDOUT_FILENO) >= 0)) {
    pthread_sigmask(SIG_SETMASK, &launch.signal_mask, nullptr);
    execvpe(launch.words[0], launch.words.data(), launch.environment.data());
  }
  launch.failure = errno;
}

// Unlike fork, vfork costs the same however much memory a chunk takes, and makes no copy of the
// process that could hold the parent's locks after its death.
[[gnu::noinline]] pid_t start_child(Launch& launch) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &launch.signal_mask);
  const pid_t pid = vfork();  // NOLINT(*vfork*,*Vfork*)
  if (pid == 0) {
    exec_child(launch);  // NOLINT(*vfork*,*Vfork*)
    _exit(127);
  }
  if (pid < 0) launch.failure = errno;
  pthread_sigmask(SIG_SETMASK, &launch.signal_mask, nullptr);
  return pid;
}

// Kills and reaps the child if it is still running at destruction.
class RunningChild {
 public:
  explicit RunningChild(pid_t pid)
      : pid_(pid), pidfd_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {}
  RunningChild(const RunningChild&) = delete;
  RunningChild& operator=(const RunningChild&) = delete;
  ~RunningChild() {
    if (is_reaped_) return;
    kill(pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  // Waits for both the process's exit and the end of its output, as a shell's $(...) does.
  ChildExit wait(Descriptor& pipe, const ChildCall& call) {
    bool was_signalled = false;
    while (!is_reaped_ || pipe.get() >= 0) {
      if (is_reaped_) throw_if_stopped();
      if (stop_requested() && !std::exchange(was_signalled, true)) kill(pid_, stop_signal());
      // Read the output first: a child that is blocked on a full pipe cannot exit.
      const bool reading = pipe.get() >= 0;
      std::array<pollfd, 3> watched{{{pipe.get(), POLLIN, 0},
                                     {is_reaped_ ? -1 : pidfd_.get(), POLLIN, 0},
                                     {was_signalled ? -1 : stop_descriptor(), POLLIN, 0}}};
      poll(watched.data(), watched.size(), pidfd_.get() < 0 && !is_reaped_ ? 2 : -1);
      if (reading && watched[0].revents != 0) {
        read_output(pipe, *call.output);
        if (call.output->size() > call.max_output_bytes) return {.printed_too_much = true};
      } else if (!is_reaped_) {
        reap();
      }
    }
    return exit_;
  }

 private:
  static void read_output(Descriptor& pipe, Buffer& output) {
    constexpr std::size_t piece = 256 * kib;
    const ssize_t size = read(pipe.get(), output.room(piece), piece);
    if (size < 0 && errno != EINTR) fail_system(errno, "cannot read a command's output");
    if (size == 0) pipe.reset();
    output.grow(std::max<ssize_t>(size, 0));
  }

  void reap() {
    int status = 0;
    const pid_t found = waitpid(pid_, &status, WNOHANG);
    if (found < 0 && errno != EINTR) fail_system(errno, "cannot wait for a command");
    if (found != pid_) return;
    is_reaped_ = true;
    exit_ =
        WIFSIGNALED(status) ? ChildExit{0, WTERMSIG(status)} : ChildExit{WEXITSTATUS(status), 0};
  }

  pid_t pid_;
  Descriptor pidfd_;  // a pidfd, readable after the exit; -1 on an older kernel
  bool is_reaped_ = false;
  ChildExit exit_;
};

// Throws a clearer error than ENOENT's for the usual mistakes, and otherwise returns.
void explain_missing(const std::string& program) {
  const bool is_here = access(program.c_str(), F_OK) == 0;
  if (is_here && program.find('/') == std::string::npos) {
    fail(ErrorKind::failure, "cannot run {}: it is not on the PATH; write ./{}", quote(program),
         printable(program));
  }
  if (is_here) {
    fail(ErrorKind::failure,
         "cannot run {}: its interpreter is missing; look at its #! line, also for a CR",
         quote(program));
  }
  if (program.find(' ') != std::string::npos) {
    fail(ErrorKind::failure,
         "cannot run {}: no such program; a line for the shell needs sh -c before it",
         quote(program));
  }
}

}  // namespace

std::string ChildExit::describe() const {
  if (signal == 0) return format("exited with status {}", status);
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? format("was killed by SIG{}", name)
                         : format("was killed by signal {}", signal);
}

ChildExit run_child(const std::vector<std::string>& words, const ChildCall& call) {
  std::signal(SIGCHLD, SIG_DFL);  // if SIGCHLD were ignored, waitpid would give no status
  const Descriptor input(memfd_create("chunk", MFD_CLOEXEC));
  fill_child_input(input.get(), call.input);
  std::array<int, 2> ends{-1, -1};
  if (call.output != nullptr && pipe2(ends.data(), O_CLOEXEC) != 0) {
    fail_system(errno, "cannot prepare for a command's output");
  }
  Descriptor read_end(ends[0]);
  Descriptor write_end(ends[1]);
  if (call.output != nullptr && call.input.size() > mib) enlarge_pipe(read_end.get());

  Launch launch{.environment = environment_with(call.environment),
                .input = input.get(),
                .output = write_end.get()};
  for (const std::string& word : words) launch.words.push_back(const_cast<char*>(word.c_str()));
  launch.words.push_back(nullptr);
  const pid_t pid = start_child(launch);
  write_end.reset();
  if (pid < 0) fail_system(launch.failure, "cannot start a process for {}", quote(words[0]));
  RunningChild child(pid);
  if (launch.failure == ENOENT) explain_missing(words[0]);
  if (launch.failure != 0) fail_system(launch.failure, "cannot run {}", quote(words[0]));
  return child.wait(read_end, call);
}

}  // namespace bark
