#pragma once

#include <optional>
#include <string>
#include <vector>

#include "foreign/broker_segment.hpp"

namespace bark {

// Lists the segments in one partition's folder as a broker would after recovery: a committed .swap
// file replaces the segments that it covers. It never writes.
class BrokerFolder {
 public:
  explicit BrokerFolder(Path path) : path_(std::move(path)) {}
  // Treats one file, whatever its name, as a whole partition.
  [[nodiscard]] static BrokerFolder of_file(const Path& log);

  // Reads the folder. names() and segments() are empty until the first call.
  void list();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool is_one_file() const { return one_file_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  // Sorted by base offset.
  [[nodiscard]] const std::vector<BrokerSegmentName>& segments() const { return segments_; }
  // The last segment that starts at or below `offset`, and the first that starts above it.
  [[nodiscard]] std::optional<BrokerSegmentName> segment_at(Offset offset) const;
  [[nodiscard]] std::optional<BrokerSegmentName> segment_after(Offset offset) const;

  // If a running broker has removed the segment, this lists the folder again and returns nullopt.
  [[nodiscard]] std::optional<BrokerSegment> open(const BrokerSegmentName& name);

 private:
  [[nodiscard]] bool choose_segments();

  Path path_;
  bool one_file_ = false;
  std::vector<std::string> names_;
  std::vector<BrokerSegmentName> segments_;
};

// The base offset in the name of a segment's file, such as 00000000000000000007.index.swap.
[[nodiscard]] std::optional<Offset> offset_in_name(std::string_view name);

}  // namespace bark
