#pragma once

#include <functional>
#include <string>

#include "segment/summary.hpp"

// Reads a damaged segment, and resumes at the next valid batch after each bad span.
namespace bark {

// Bytes that are not valid batches, and the offsets missing there. Either range may be empty.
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

// Reports every byte and offset from `start` to `end` to the visitor, in order. A batch is valid if
// it passes its CRC, has the expected offset, and decodes. Returns the offset that it reached.
Offset salvage(const ByteSource& file, const SegmentPoint& start, SegmentEnd end,
               const SalvageVisitor& visit);

}  // namespace bark
