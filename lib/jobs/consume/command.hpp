#pragma once

#include <functional>
#include <string>
#include <vector>

#include "jobs/consume/chunks.hpp"
#include "process/child.hpp"
#include "text/formatter.hpp"

namespace bark {

struct ChunkCommand {
  std::string name;  // for messages
  std::function<ChildExit(const ChildCall&)> run;
  bool each = false;  // each chunk is one record, which environment variables describe

  [[nodiscard]] static ChunkCommand of_program(const std::vector<std::string>& words);
};

// Feeds chunks to a command. `formatter` must outlive it.
class CommandRunner final : public ChunkHandler {
 public:
  // What the command prints replaces the content of `output`, or goes to stdout if that is null.
  CommandRunner(ChunkCommand command, const Formatter& formatter, Buffer* output = nullptr)
      : command_(std::move(command)), formatter_(formatter), output_(output) {}

  // Limits the output that is kept. A run that prints more ends the job.
  void limit_output(std::size_t bytes) { max_output_ = bytes; }

  [[nodiscard]] std::optional<ChunkFailure> handle(const Chunk& chunk) override;

 private:
  ChunkCommand command_;
  const Formatter& formatter_;
  Buffer* output_;
  std::size_t max_output_ = gib;
  Buffer input_;
};

// The limit on what a pipe's command prints for one chunk, and on the size of those records as
// batches. Both are held in memory.
[[nodiscard]] std::size_t chunk_output_limit(std::size_t max_message_bytes);
// `excess` says what exceeded the limit, as in "'cat' printed".
[[nodiscard]] Error chunk_output_error(const Chunk& chunk, std::string_view excess,
                                       std::size_t limit);

}  // namespace bark
