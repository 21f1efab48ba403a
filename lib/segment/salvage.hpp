#pragma once

#include <functional>
#include <string>

#include "segment/progress.hpp"

// Reading a segment of ours past its damage.
namespace bark {

// Bytes that are no valid batch, and the offsets that no valid batch holds there. One of the two
// ranges may be empty.
struct BadSpan {
  Range<FilePosition> bytes;
  OffsetRange offsets;
  std::string problem;
};

enum class EndKnown { exactly, at_least };

// Where a segment's batches should end.
struct SegmentEnd {
  FilePosition position = FilePosition::max();  // or the end of the file
  Offset offset;
  EndKnown known = EndKnown::exactly;  // of the offset
};

struct SalvageVisitor {
  std::function<void(BatchView, const Tally&)> batch;
  std::function<void(BadSpan)> damage;
};

// Tells of every byte and every offset between the two places, in order. A valid batch is one that
// passes its CRC, lies in its place, and decodes. Returns the offset at which it ended.
Offset salvage(const File& file, const SegmentPoint& start, SegmentEnd end,
               const SalvageVisitor& visit);

}  // namespace bark
