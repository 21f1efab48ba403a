#pragma once

#include <vector>

#include "audit/finding.hpp"
#include "partition/journal_names.hpp"
#include "topic/topic.hpp"

// The journal as it concerns one topic. Nothing here writes or locks, and entries that this user
// may not open are left out.
namespace bark {

struct EntryFacts {
  EntryName name;
  std::string_view state;    // open, committed, aborted or unreadable
  std::int64_t records = 0;  // that it appends to the topic
  std::string group;         // whose offsets it commits, if any
  bool is_running = false;   // a live process is working on it
};

[[nodiscard]] std::vector<EntryFacts> unfinished_entries(const Topic& topic);

// Adds a finding for each damaged entry and orphaned transaction, and a note for each entry that
// its writer has abandoned.
void verify_journal(const Topic& topic, const std::vector<PartitionId>& partitions,
                    Verdict& verdict);

}  // namespace bark
