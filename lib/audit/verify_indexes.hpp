#pragma once

#include <functional>
#include <string>

#include "foreign/broker_segment.hpp"
#include "foreign/indexes.hpp"

namespace bark {

enum class IndexStage {
  sealed,   // the broker has finished with the segment
  open,     // it was active at a crash, so entries may be missing, or point past the log
  growing,  // like open, and the last entry may be half written
};

// The .txnindex entry that an abort marker in the log calls for.
struct ExpectedAbort {
  AbortEntry entry;
  bool has_records = false;  // a transaction with no records needs no entry
  bool exact = false;  // false if earlier batches are gone, so the entry's offsets may be lower
};

// Checks one segment's indexes against its batches. It cannot just rebuild and compare them, since
// Kafka versions differ in what they write, such as one entry for several batches.
class IndexVerifier {
 public:
  using ProblemHandler =
      std::function<void(const Path&, std::optional<FilePosition>, const std::string&)>;

  // Reads the indexes. Construct it before reading the log, since a broker writes the log first.
  IndexVerifier(BrokerSegmentName name, IndexStage stage, ProblemHandler on_problem);

  void add(BatchView batch, FilePosition position);
  void add(const ExpectedAbort& abort) { expected_aborts_.push_back(abort); }

  // Checks that the entries are complete and in order. It does not need the log.
  void check_order() const;
  // Call after adding every batch.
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
  void report(std::size_t index, const std::string& problem) const;
  template <class Entry, class Follows>
  void check_order(const std::optional<IndexContent<Entry>>& content, Follows follows) const;
  template <class Entry>
  [[nodiscard]] bool is_past_end(std::size_t index, Offset offset) const;
  [[nodiscard]] const SeenBatch* batch_containing(Offset offset) const;
  void check_offsets() const;
  void check_times() const;
  void check_aborts() const;

  BrokerSegmentName name_;
  IndexStage stage_;
  ProblemHandler on_problem_;
  std::optional<IndexContent<OffsetEntry>> offsets_;
  std::optional<IndexContent<TimeEntry>> times_;
  std::optional<IndexContent<AbortEntry>> aborts_;
  std::vector<FilePosition> wanted_positions_;  // what entries point to: sorted in reverse,
  std::vector<Offset> wanted_offsets_;          // and popped as the batches are added
  std::vector<SeenBatch> seen_;                 // only batches that an entry points to
  std::vector<ExpectedAbort> expected_aborts_;
  Offset end_;
  Timestamp greatest_time_{-1};
};

}  // namespace bark
