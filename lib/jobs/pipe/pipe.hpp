#pragma once

#include <functional>
#include <optional>
#include <string>

#include "group/offsets/group.hpp"
#include "jobs/consume/scheduler.hpp"
#include "jobs/read/read.hpp"
#include "text/input_options.hpp"

namespace bark {

struct PipeOptions {
  ReadOptions read;
  // Without a command, records are copied whole, and only `parse.key_field` applies.
  ChunkOptions chunks;
  InputOptions parse;  // what the command prints
  // Each chunk is one record, and gives the printed ones its key, time and headers where they have
  // none.
  bool inherits = false;
  std::optional<Codec> codec;
  std::optional<Topic> dead_letter_topic;                   // in place of the writer in `chunks`
  std::function<void(const std::string&)> on_ignored_from;  // as in JoinOptions
};

// Joins the group, and appends each chunk's output and each dead letter exactly once, through any
// crash. A chunk fails if the destination refuses any of its output.
void pipe_records(const Group& group, const Topic& destination, const PipeOptions& options);

}  // namespace bark
