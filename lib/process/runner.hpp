#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "fs/watch.hpp"
#include "process/spool.hpp"

namespace bark {

using RunId = std::uint64_t;

struct ChildCall {
  std::string_view input;
  // "NAME=VALUE" sets a variable of the child's environment, and a bare "NAME" removes it.
  std::vector<std::string> environment;
  std::size_t max_output_bytes = SIZE_MAX;  // of output that is kept; more ends the run
};

struct RunResult {
  RunId id = 0;
  int status = 0;
  int signal = 0;                     // the signal that killed the command, or 0
  std::optional<Duration> timed_out;  // the limit that it ran past
  bool had_exited = false;            // by then, so that only its stdout was still open
  bool printed_too_much = false;
  std::optional<Error> error;  // its output could not be kept or passed on
  Spool output;
  std::string last_error_line;  // the last line of its stderr that is not blank, if that is read

  [[nodiscard]] bool succeeded() const {
    return status == 0 && signal == 0 && !timed_out && !printed_too_much && !error;
  }
  [[nodiscard]] std::string describe() const;  // "exited with status 3"
};

// Runs one command, any number of times at once. The destructor kills the runs that are left.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // Throws if the command cannot start.
  [[nodiscard]] virtual RunId start(const ChildCall& call) = 0;
  // Returns the runs that have ended since the last call, and does not wait.
  [[nodiscard]] virtual std::vector<RunResult> collect() = 0;
  // Says when to call collect() next.
  [[nodiscard]] virtual Wait prepare_wait() = 0;
  // Sleeps until then, or until a stop signal first arrives.
  virtual void wait() = 0;
  // If this process dies, `descriptor` stays open, with its locks, until the runs have ended. Call
  // it before the first start().
  virtual void hold_open(int descriptor) = 0;
};

}  // namespace bark
