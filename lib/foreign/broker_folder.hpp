#pragma once

#include <optional>
#include <string>
#include <vector>

#include "foreign/broker_segment.hpp"

namespace bark {

// The segments of one partition's folder, as a broker would have them after it had loaded the
// folder: a finished .swap takes the place of the segments that it covers. Nothing is changed.
class BrokerFolder {
 public:
  explicit BrokerFolder(Path path) : path_(std::move(path)) {}
  // A folder that is taken to hold just this file, whatever its name.
  [[nodiscard]] static BrokerFolder of_file(const Path& log);

  // Reads the names again. Until the first call there are none.
  void list();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool is_one_file() const { return one_file_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  // Ascending.
  [[nodiscard]] const std::vector<BrokerSegmentName>& segments() const { return segments_; }
  // The segment with the greatest base at or below `offset`, and the one after that.
  [[nodiscard]] std::optional<BrokerSegmentName> segment_at(Offset offset) const;
  [[nodiscard]] std::optional<BrokerSegmentName> segment_after(Offset offset) const;

  // Opens a listed segment. If a running broker has taken it away, lists again and gives nothing.
  [[nodiscard]] std::optional<BrokerSegment> open(const BrokerSegmentName& name);

 private:
  [[nodiscard]] bool choose_segments();

  Path path_;
  bool one_file_ = false;
  std::vector<std::string> names_;
  std::vector<BrokerSegmentName> segments_;
};

// The offset in the name of any file of a segment, such as 00000000000000000007.index.swap.
[[nodiscard]] std::optional<Offset> offset_in_name(std::string_view name);

}  // namespace bark
