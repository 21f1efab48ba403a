#pragma once

#include <functional>
#include <string>
#include <vector>

#include "jobs/consume_chunks.hpp"
#include "os/child.hpp"
#include "text/formatter.hpp"

namespace bark {

struct ChunkCommand {
  std::string name;  // for messages
  std::function<ChildEnd(const ChildCall&)> run;
  bool each = false;  // chunks are of one record, which the environment describes

  [[nodiscard]] static ChunkCommand of_program(const std::vector<std::string>& words);
};

// Feeds chunks to a command. `formatter` must outlive it.
class CommandRunner final : public ChunkHandler {
 public:
  // What the command prints replaces the content of `output`, or goes to stdout if that is null.
  CommandRunner(ChunkCommand command, const Formatter& formatter, Buffer* output = nullptr)
      : command_(std::move(command)), formatter_(formatter), output_(output) {}

  [[nodiscard]] std::optional<ChunkFailure> handle(const Chunk& chunk) override;

 private:
  ChunkCommand command_;
  const Formatter& formatter_;
  Buffer* output_;
  Buffer input_;
};

}  // namespace bark
