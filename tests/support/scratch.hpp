#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "cli/hints.hpp"
#include "fs/context.hpp"

namespace bark {

// For tests that need no context of their own. It has the system's disk, and drops warnings.
[[nodiscard]] const Context& real_context();
[[nodiscard]] inline Path real_path(std::string text) {
  return real_context().path(std::move(text));
}

// A new, real folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

// A file of the tests/ folder, such as "data/kafka-sample.tar.gz".
[[nodiscard]] Path test_file(std::string_view name);

// Unpacks what a real broker wrote, and returns the folder that holds data/ and expected/.
[[nodiscard]] Path unpack_kafka_sample(const ScratchFolder& scratch);

// Keeps warnings and notes for a test to look at.
class RecordingReporter final : public Reporter {
 public:
  void warn(const Message& message) override { keep(warnings, message); }
  void note(const Message& message) override { keep(notes, message); }
  void progress(std::string_view /*task*/, std::int64_t /*done*/, std::int64_t /*total*/) override {
  }

  std::vector<std::string> warnings;
  std::vector<std::string> notes;

 private:
  void keep(std::vector<std::string>& list, const Message& message) {
    const std::lock_guard lock(mutex_);
    list.push_back(with_hints(message));
  }

  std::mutex mutex_;
};

class SilentReporter final : public Reporter {
 public:
  void warn(const Message& /*message*/) override {}
  void note(const Message& /*message*/) override {}
  void progress(std::string_view /*task*/, std::int64_t /*done*/, std::int64_t /*total*/) override {
  }
};

// A context of one test, with the system's disk.
struct TestContext {
  RecordingReporter reporter;
  Cancellation cancellation;
  Context context{reporter, cancellation};
};

}  // namespace bark
