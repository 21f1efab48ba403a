#pragma once

#include "foreign/broker_segment.hpp"
#include "foreign/checkpoints.hpp"

namespace bark {

enum class LogEndKind {
  whole,    // the file ends after a batch, or goes on with a preallocated file's zeros
  torn,     // an append that is under way, or that the broker did not live to finish
  damaged,  // what follows was once whole
};

// Where the valid batches of a partition's last segment end.
struct BrokerLogEnd {
  FileId file;
  BatchLocation place;
  ScanEnd stop = ScanEnd::clean;
  LogEndKind kind = LogEndKind::whole;

  // `marks` must have been read first. Goes on from `earlier` if that is of the same file.
  [[nodiscard]] static BrokerLogEnd find(const BrokerSegment& last, const BrokerMarks& marks,
                                         const BrokerLogEnd& earlier);
};

// What the stop of a scan of the last segment means.
[[nodiscard]] LogEndKind judge_tail(const BrokerSegment& last, const BatchScanner& stopped,
                                    const BrokerMarks& marks);

}  // namespace bark
