#pragma once

#include <cerrno>
#include <exception>
#include <string>
#include <system_error>

#include "base/format.hpp"
#include "base/message.hpp"

namespace bark {

// The broad kinds of failure. The command line has an exit status for each.
enum class ErrorKind {
  failure,        // I/O, permissions, a child command, a refusal to write
  usage,          // a wrong option or option value
  not_found,      // a topic, partition, group or offset
  bad_input,      // data given to be stored
  damaged,        // the log or its metadata
  busy,           // a lock timed out, or a group has live members
  conflict,       // an expectation did not hold
  timed_out,      // too few records came in time
  output_closed,  // the reader of our output has left
  interrupted,    // the work was cancelled
};

// Which failure it is within its kind, as finely as Kafka's error codes tell them apart.
enum class ErrorCode {
  other,
  // failure
  read_only,               // a broker's directory, or a mirror's copy
  format_too_new,          // written by a later version
  outcome_unknown,         // a sync failed, so the records may or may not be stored
  decided_but_unfinished,  // the records are in the journal, and will be stored later
  topic_refused,           // a mirror's destination cannot take this topic, but may take others
  // usage
  invalid_name,
  invalid_setting,
  // not_found
  unknown_topic,
  unknown_partition,
  unknown_group,
  unknown_schema,
  offset_out_of_range,
  // busy
  lock_timed_out,
  group_not_empty,
  // conflict
  topic_exists,
};

// A kind alone, or a code, which implies its kind.
struct ErrorCause {
  ErrorCause(ErrorKind broad) : kind(broad) {}
  ErrorCause(ErrorCode fine);

  ErrorKind kind;
  ErrorCode code = ErrorCode::other;
};

// The message is one line in lower case: what failed, on what, and why. what() lacks the hints.
class Error : public std::exception {
 public:
  Error(ErrorCause cause, Message message, int system_code = 0)
      : cause_(cause), message_(std::move(message)), system_code_(system_code) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.text().c_str(); }
  [[nodiscard]] const Message& message() const { return message_; }
  [[nodiscard]] ErrorCause cause() const { return cause_; }
  [[nodiscard]] ErrorKind kind() const { return cause_.kind; }
  [[nodiscard]] ErrorCode code() const { return cause_.code; }
  // The errno behind the failure, or 0.
  [[nodiscard]] int system_code() const { return system_code_; }
  [[nodiscard]] bool is_disk_full() const {
    return system_code_ == ENOSPC || system_code_ == EDQUOT;
  }

  // The same failure, with another message.
  [[nodiscard]] Error reworded(Message message) const {
    return {cause_, std::move(message), system_code_};
  }
  [[nodiscard]] Error prefixed(std::string text) const {
    return reworded(std::move(text) + message_);
  }

 private:
  ErrorCause cause_;
  Message message_;
  int system_code_;
};

template <class... Arguments>
[[noreturn]] void fail(ErrorCause cause, Pattern<Arguments...> pattern,
                       const Arguments&... arguments) {
  throw Error(cause, format(pattern, arguments...));
}

// Fails with the message, a colon and the system's words for the errno `code`.
template <class... Arguments>
[[noreturn]] void fail_system(int code, Pattern<Arguments...> pattern,
                              const Arguments&... arguments) {
  throw Error(ErrorKind::failure,
              format(pattern, arguments...) + ": " + std::generic_category().message(code), code);
}

}  // namespace bark
