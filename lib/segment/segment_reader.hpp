#pragma once

#include "record/record_decoder.hpp"
#include "segment/segment.hpp"

namespace bark {

// Reads a segment from its first byte, trusting no summary, and decodes only the batches that it is
// asked to. Whatever stops it short of `end` is damage, and throws. `segment` must outlive it.
class SegmentReader {
 public:
  SegmentReader(const Segment& segment, Offset end);

  // It lasts until the next call.
  [[nodiscard]] std::optional<BatchView> next_batch();
  // The decompressed bytes of that batch's records that next_records() has not yet given.
  [[nodiscard]] std::string_view plain_bytes();
  // Some more of that batch's records, or none at its end.
  [[nodiscard]] std::span<Record> next_records();
  // Goes back to that batch's first record.
  void restart_batch() { started_ = false; }

 private:
  template <class Step>
  auto decode(Step step);

  BatchScanner scanner_;
  Offset end_;
  std::optional<BatchView> batch_;
  RecordDecoder decoder_;
  bool started_ = false;
};

}  // namespace bark
