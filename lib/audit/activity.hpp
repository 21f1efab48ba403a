#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "audit/topic_view.hpp"
#include "group/offsets/group.hpp"
#include "stream/selection.hpp"

namespace bark {

// An optional member of these is unset if it is not known.
struct TopicActivity {
  std::string name;
  std::optional<std::int64_t> bytes;
  std::optional<double> records_per_second;  // appended since the last sample
  std::optional<double> bytes_per_second;
  std::string error;  // why the topic could not be read
};

// Counts only the chosen topics.
struct GroupActivity {
  std::string name;
  std::vector<std::string> topics;
  std::optional<std::int64_t> members;
  std::optional<std::int64_t> lag;
  std::optional<Duration> lag_time;
  std::string error;  // why the group's offsets could not be read
};

struct Activity {
  Timestamp time;
  std::vector<TopicActivity> topics;  // both are sorted by name
  std::vector<GroupActivity> groups;
};

// Measures a directory's topics and groups again and again. It writes nothing, takes no lock that a
// writer needs, and reads a partition's files only where they have changed.
class ActivitySampler {
 public:
  // An empty selection means all topics.
  ActivitySampler(LogDirectory directory, Selection selection)
      : directory_(std::move(directory)), selection_(std::move(selection)) {}

  [[nodiscard]] Activity sample();

 private:
  // Two samples with the same version see the same records.
  struct LogVersion {
    OffsetRange stored;
    OffsetRange readable;
    Timestamp folder_modified;  // by a roll, a rewrite or a removal
    friend bool operator==(const LogVersion&, const LogVersion&) = default;
  };
  struct Growth {
    std::int64_t records = 0;
    std::int64_t bytes = 0;
  };
  struct KnownLag {
    std::optional<LogVersion> version;
    PartitionLag lag;
  };
  struct SampledPartition {
    std::unique_ptr<PartitionView> view;
    std::optional<LogVersion> version;
    std::int64_t bytes = 0;
    SegmentSize last_segment;
    std::map<std::string, KnownLag> lags;  // by group
  };
  struct SampledTopic {
    TopicView view;
    std::map<PartitionId, SampledPartition> partitions;
  };

  [[nodiscard]] TopicActivity sample_topic(TopicViews& views, const std::string& name,
                                           std::chrono::duration<double> elapsed);
  static Growth update(SampledPartition& partition, Timestamp folder_modified);
  [[nodiscard]] std::vector<GroupActivity> sample_groups(std::span<const TopicActivity> topics);
  [[nodiscard]] std::vector<GroupActivity> sample_broker_groups() const;
  [[nodiscard]] static std::vector<PartitionLag> lags_in(SampledTopic& topic, const Group& group);

  LogDirectory directory_;
  Selection selection_;
  std::map<std::string, SampledTopic> topics_;
  Clock::time_point last_sample_;
};

}  // namespace bark
