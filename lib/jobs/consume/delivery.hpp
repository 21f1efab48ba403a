#pragma once

#include <map>

#include "group/membership/membership.hpp"
#include "stream/filtered_reader.hpp"

namespace bark {

// A partition that is ours. committed <= delivered <= given.
struct AssignedPartition {
  AssignedPartition(const Assignment& grant, const ReadRules& rules, Offset from);

  // Lets the reader go on to the log's present end, if that may have moved.
  void catch_up();
  [[nodiscard]] bool has_backlog() const { return !is_revoked && given < reader.end(); }

  FilteredReader reader;
  Offset until;
  Offset given;      // all below it was handed out, or dropped by the filter
  Offset delivered;  // and has arrived
  Offset committed;
  bool is_revoked = false;
  bool may_have_grown = false;
};

// The partitions that are ours. A share keeps its address until it is released, which is never
// before all that was given of it is delivered.
class AssignedPartitions {
 public:
  explicit AssignedPartitions(Membership& membership) : membership_(membership) {}

  [[nodiscard]] std::map<AssignmentId, AssignedPartition>& all() { return all_; }
  // All that was delivered.
  void commit();
  void commit(AssignmentId id);

 private:
  Membership& membership_;
  std::map<AssignmentId, AssignedPartition> all_;
};

// How records leave: to stdout, or through a command.
class Delivery {
 public:
  struct Step {
    std::int64_t records = 0;
    // When to step again, even if no log has grown.
    Clock::time_point resume = Clock::time_point::max();
  };

  Delivery() = default;
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;
  virtual ~Delivery() = default;

  // Does a short spell of work, and hands out at most `most` records.
  [[nodiscard]] virtual Step step(AssignedPartitions& shares, std::int64_t most) = 0;
  // Whether it holds on to readers from one step to the next.
  [[nodiscard]] virtual bool is_mid_pass() const = 0;
  // Lets go of them, since shares are about to come or go.
  virtual void end_pass() = 0;
  // The share is about to be destroyed.
  virtual void on_release(AssignmentId /*id*/) {}
  // Now and then in a long search for a match.
  virtual void flush() = 0;
  // The last call, also after a throw: waits for what was handed out to arrive.
  virtual void finish() = 0;
};

}  // namespace bark
