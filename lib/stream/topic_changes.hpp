#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Detects that a directory's topics or partitions have changed, for one stat(2) while they have
// not. It needs no inotify, and works on a broker's directory too.
//
// Every such change creates or removes a partition's folder, and so changes the directory's mtime.
// A new folder counts only once topic.json lists it, so a topic with unlisted folders is read at
// each call. In case the filesystem does not update the mtime, all topics are also read on a
// timer, whose interval grows with their number.
class TopicChanges {
 public:
  explicit TopicChanges(LogDirectory directory) : directory_(std::move(directory)) {}

  // Whether anything changed since the last call. The first call returns true.
  [[nodiscard]] bool poll();

 private:
  struct Shape {  // differs if the topic has grown or was created again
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
