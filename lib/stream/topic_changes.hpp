#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Tells a follower whether the topics or partitions of a directory have changed, at the cost of one
// stat while they have not. It needs no inotify, and works on a broker's directory too.
//
// Every such change makes or removes a partition's folder, which changes the directory's time of
// modification. A new folder counts only once topic.json tells of it, so the topics that have such
// folders are read at each call. In case the filesystem does not keep that time, all topics are
// read now and then: the more there are, the more rarely.
class TopicChanges {
 public:
  explicit TopicChanges(LogDirectory directory);

  // Since the last call. The first says true.
  [[nodiscard]] bool poll();

 private:
  struct Shape {
    std::string id;
    std::int64_t partitions = 0;
    friend bool operator==(const Shape&, const Shape&) = default;
  };
  using Shapes = std::map<std::string, Shape>;  // by topic

  [[nodiscard]] Shapes scan();
  [[nodiscard]] Shape published_shape(const std::string& topic) const;

  LogDirectory directory_;
  std::optional<Timestamp> modified_;
  std::optional<Shapes> shapes_;
  Shapes unpublished_;  // of the topics that have more folders than partitions
  Clock::time_point next_scan_;
};

}  // namespace bark
