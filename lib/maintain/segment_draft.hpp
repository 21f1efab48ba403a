#pragma once

#include <vector>

#include "segment/summary.hpp"

namespace bark {

// The new content of a segment, written to a draft file in the metadata folder. Readers do not see
// it until install(). A draft that is not installed is removed with this object.
class SegmentDraft {
 public:
  // The draft gets the permissions of the file `model`, or by default of the segment it replaces.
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

  // Flushes the draft, sets its modification time and syncs it. Nothing may be added afterwards.
  void finish(Timestamp modified);
  // Durably puts a finished draft in place of the segment, and then writes its summary.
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
