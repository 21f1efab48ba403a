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
  // Without a command, records are copied whole, and only `parse.key_field` applies.
  std::optional<ChunkCommand> command;
  FormatOptions feed;  // what the command reads
  InputOptions parse;  // what it prints
  std::optional<Codec> codec;
  std::optional<Topic> dead_letter_topic;                   // in place of `chunks.dead_letters`
  std::function<void(const std::string&)> on_ignored_from;  // as in JoinOptions
};

// Joins the group, and appends each chunk's output and each dead letter exactly once, through any
// crash. A chunk fails if the destination refuses any of its output.
void pipe_records(const Group& group, const Topic& destination, const PipeOptions& options);

}  // namespace bark
