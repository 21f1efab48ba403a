#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "stream/position.hpp"
#include "topic/topic.hpp"

namespace bark {

// The part of each partition to which an erasure is confined. A time is tested on each record.
class ErasureRange {
 public:
  // Resolves all offsets now. Throws if a position does not fit every partition of the topics.
  ErasureRange(std::span<const Topic> topics, const std::optional<Position>& from,
               const std::optional<Position>& to);

  struct Bounds {
    OffsetRange offsets{{0}, Offset::max()};
    TimeRange times = all_time;

    [[nodiscard]] bool contains(const Record& record) const {
      return offsets.contains(record.offset) && includes_time(times, record.timestamp);
    }
  };
  [[nodiscard]] Bounds of(const Topic& topic, PartitionId id) const;

 private:
  TimeRange times_ = all_time;
  std::map<std::pair<std::string, PartitionId>, OffsetRange> offsets_;
};

}  // namespace bark
