#pragma once

#include <set>
#include <string>

#include "group/offsets/group.hpp"
#include "jobs/consume/chunk.hpp"
#include "stream/selection.hpp"

namespace bark {

// Warns, once each, of what a pipe does as told but is seldom wanted.
class PipeWarnings {
 public:
  PipeWarnings(Group group, Topic destination)
      : group_(std::move(group)), destination_(std::move(destination)) {}

  // Warns if the group last piped one of the sources elsewhere, since it resumes from there.
  void check_last_destination(const Selection& sources) const;
  // Call before storing output of this log, so that a later pipe can check.
  void save_destination(const PartitionLog& source);
  // Warns if the chunk has dead letters of the destination that other groups would get again.
  void check_for_dead_letters(const Chunk& chunk);
  // Call if the command printed a record with no key for the chunk.
  void note_keyless_output(const Chunk& chunk);

 private:
  void warn_of_other_readers(std::string_view failed_group) const;

  Group group_;
  Topic destination_;
  std::set<std::string> saved_sources_;
  bool has_met_dead_letter_ = false;
  bool has_warned_of_keys_ = false;
};

}  // namespace bark
