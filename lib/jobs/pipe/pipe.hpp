#pragma once

#include <functional>
#include <optional>
#include <string>

#include "group/offsets/group.hpp"
#include "jobs/consume/command.hpp"
#include "jobs/read/read.hpp"
#include "text/input_options.hpp"

namespace bark {

struct PipeOptions {
  ReadOptions read;
  ChunkOptions chunks;
  // Without one, records are copied whole, and of the two forms only `parse.key_field` counts.
  std::optional<ChunkCommand> command;
  FormatOptions feed;  // what the command reads
  InputOptions parse;  // what it prints
  std::optional<Codec> codec;
  std::function<void(const std::string&)> on_ignored_from;  // as in JoinOptions
};

// As a member of the group, appends what each chunk gives to the destination, exactly once through
// any crash. Output that the destination does not accept is a failure of its chunk.
void pipe_records(const Group& group, const Topic& destination, const PipeOptions& options);

}  // namespace bark
