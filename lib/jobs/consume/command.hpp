#pragma once

#include <memory>
#include <string>

#include "jobs/consume/job_window.hpp"
#include "process/runner.hpp"
#include "text/formatter.hpp"

namespace bark {

struct ChunkCommand {
  std::string name;  // for messages
  std::shared_ptr<Runner> runner;
  FormatOptions feed;  // what it reads
  bool each = false;   // each chunk is one record, which environment variables describe
};

// Feeds jobs to a command.
class CommandFeeder {
 public:
  explicit CommandFeeder(ChunkCommand command)
      : command_(std::move(command)), formatter_(command_.feed) {}

  [[nodiscard]] Runner& runner() const { return *command_.runner; }
  [[nodiscard]] RunId start(const Job& job, std::size_t max_output_bytes);
  // Explains a run that did not succeed.
  [[nodiscard]] ChunkFailure failure_of(const RunResult& result, const Chunk& chunk,
                                        std::size_t max_output_bytes) const;

 private:
  ChunkCommand command_;
  Formatter formatter_;
  Buffer input_;
};

// `excess` says what exceeded the limit, as in "'cat' printed".
[[nodiscard]] ChunkFailure too_much_output(const Chunk& chunk, std::string_view excess,
                                           std::size_t limit);

}  // namespace bark
