#pragma once

#include <functional>
#include <string>

#include "foreign/broker_segment.hpp"
#include "foreign/indexes.hpp"

namespace bark {

enum class IndexStage {
  sealed,   // the broker has finished with the segment
  open,     // it was the active one when the broker died, so entries may be missing or ahead
  growing,  // as open, and the last entry may be half written
};

// An abort marker, and what the log says that its entry in the .txnindex should be.
struct ExpectedAbort {
  AbortEntry entry;
  bool has_records = false;  // or else it needs no entry
  bool exact = false;        // or else batches are gone, and the entry's offsets may be lower
};

// Holds a broker's indexes of one segment against its batches. It accepts all that any version of
// Kafka writes, such as one entry for several batches, so it cannot just rebuild and compare.
class IndexVerifier {
 public:
  using Complaint =
      std::function<void(const Path&, std::optional<FilePosition>, const std::string&)>;

  // Reads the indexes. Call before the log is read, since a broker writes the log first.
  IndexVerifier(BrokerSegmentName name, IndexStage stage, Complaint complain);

  void add(BatchView batch, FilePosition position);
  void add(const ExpectedAbort& abort) { expected_aborts_.push_back(abort); }

  // What needs no log: whole entries, in order.
  void check_order() const;
  // After all batches were added.
  void check_against_log() const;

 private:
  struct SeenBatch {
    FilePosition position;
    OffsetRange offsets;
    Timestamp time;
    Timestamp time_before;  // the greatest of all earlier batches
  };

  template <class Entry>
  [[nodiscard]] std::optional<IndexContent<Entry>> load() const;
  template <class Entry>
  void complain(std::size_t index, const std::string& problem) const;
  template <class Entry, class Follows>
  void check_order(const std::optional<IndexContent<Entry>>& content, Follows follows) const;
  template <class Entry>
  [[nodiscard]] bool is_past_end(std::size_t index, Offset offset) const;
  [[nodiscard]] const SeenBatch* holder_of(Offset offset) const;
  void check_offsets() const;
  void check_times() const;
  void check_aborts() const;

  BrokerSegmentName name_;
  IndexStage stage_;
  Complaint complain_;
  std::optional<IndexContent<OffsetEntry>> offsets_;
  std::optional<IndexContent<TimeEntry>> times_;
  std::optional<IndexContent<AbortEntry>> aborts_;
  std::vector<FilePosition> wanted_positions_;  // these two descend, and shrink as batches pass
  std::vector<Offset> wanted_offsets_;
  std::vector<SeenBatch> seen_;  // only those that an entry names
  std::vector<ExpectedAbort> expected_aborts_;
  Offset end_;
  Timestamp greatest_time_{-1};
};

}  // namespace bark
