#pragma once

#include <functional>
#include <optional>

#include "base/error.hpp"
#include "base/reporter.hpp"

namespace bark {

// Runs independent steps, such as one for each topic, so that a step that fails does not prevent
// the others, as `make -k` does. It keeps one error to throw at the end, and reports the rest as
// warnings. Use from one thread.
class KeepGoingRunner {
 public:
  enum class Keep { first, last };
  using ErrorFilter = bool (*)(const Error&);

  // An error that `tolerates` rejects propagates at once. A null filter tolerates every error.
  explicit KeepGoingRunner(Reporter& reporter, ErrorFilter tolerates = nullptr,
                           Keep keep = Keep::first)
      : reporter_(reporter), tolerates_(tolerates), keep_(keep) {}

  // Returns the kind of the step's error, if it failed.
  std::optional<ErrorKind> run(const std::function<void()>& step);

  [[nodiscard]] bool has_failed() const { return kept_.has_value(); }
  // Reports the kept error as a warning, once. For a caller that will not throw it soon.
  void warn_if_failed();
  void throw_if_failed() const;

 private:
  Reporter& reporter_;
  ErrorFilter tolerates_;
  Keep keep_;
  std::optional<Error> kept_;
  bool has_warned_ = false;  // of kept_
};

}  // namespace bark
