#pragma once

#include <vector>

#include "partition/segment_chain.hpp"

namespace bark {

// The ending of files that a job writes aside, and that a later job removes if they are left.
inline constexpr std::string_view draft_suffix = ".draft";

// The next content of a segment, written aside in its folder's bark/. Nothing reads it until
// Maintenance::replace() puts it in place; otherwise it is removed with this object.
class SegmentDraft {
 public:
  // It gets the permissions of the file `model`, or by default, of the segment that it replaces.
  explicit SegmentDraft(SegmentName name, const Path& model = {});
  SegmentDraft(const SegmentDraft&) = delete;
  SegmentDraft& operator=(const SegmentDraft&) = delete;
  ~SegmentDraft();

  // The batch must start at end().offset.
  void add(BatchView batch, const Tally& tally);
  // Covers the offsets from end().offset up to `offset` with batches that hold no records.
  void cover_until(Offset offset);

  [[nodiscard]] const SegmentName& name() const { return name_; }
  [[nodiscard]] const SegmentPoint& end() const { return progress_.end; }

  // Writes the rest, gives the file this time, and syncs it. Nothing may be added after that.
  void finish(Timestamp modified);
  // Gives a finished draft the segment's name, durably, and then its summary.
  void install();

 private:
  void write(std::string_view bytes);

  SegmentName name_;
  File file_;
  SegmentProgress progress_;
  std::vector<SummaryRow> rows_;
  Buffer unwritten_;
  FilePosition written_;
  FilePosition written_back_;
};

}  // namespace bark
