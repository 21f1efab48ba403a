#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "base/format.hpp"

namespace bark {

// The kinds of failure that a caller may need to tell apart.
enum class Fault {
  failure,        // I/O, permissions, a child command, a refusal to write
  usage,          // a wrong option or option value
  not_found,      // a topic, partition, group or offset
  bad_input,      // data given to be stored
  damaged,        // the log or its metadata
  busy,           // a lock timed out, or a group has live members
  conflict,       // an expectation did not hold
  timed_out,      // too few records came in time
  output_closed,  // whoever read our output has left
  interrupted,    // a signal asked us to stop
};

// The message is one line in lower case: what failed, on what, why, and what to do next.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message, int system_code = 0)
      : std::runtime_error(message), fault_(fault), system_code_(system_code) {}

  [[nodiscard]] Fault fault() const { return fault_; }
  // The errno behind the failure, or 0.
  [[nodiscard]] int system_code() const { return system_code_; }
  [[nodiscard]] bool is_disk_full() const {
    return system_code_ == ENOSPC || system_code_ == EDQUOT;
  }

 private:
  Fault fault_;
  int system_code_;
};

template <class... Arguments>
[[noreturn]] void fail(Fault fault, Pattern<Arguments...> pattern, const Arguments&... arguments) {
  throw Error(fault, bark::format(pattern, arguments...));
}

// Fails with the message, a colon and the system's words for the errno `code`.
template <class... Arguments>
[[noreturn]] void fail_system(int code, Pattern<Arguments...> pattern,
                              const Arguments&... arguments) {
  throw Error(Fault::failure,
              bark::format(pattern, arguments...) + ": " + std::generic_category().message(code),
              code);
}

}  // namespace bark
