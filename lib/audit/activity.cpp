#include "audit/activity.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/quote.hpp"
#include "fs/folder.hpp"
#include "group/membership/roster.hpp"
#include "group/offsets/broker_groups.hpp"

namespace bark {
namespace {

void set_lag(GroupActivity& group, std::span<const PartitionLag> lags, Timestamp now) {
  group.lag = total_lag(lags);
  group.lag_time = lag_time(lags, now);
  for (const PartitionLag& lag : lags) group.topics.push_back(lag.topic);
  std::ranges::sort(group.topics);
  group.topics.erase(std::unique(group.topics.begin(), group.topics.end()), group.topics.end());
}

// A file's time is coarse, so a recent one may yet stand for another change. It is then replaced by
// a time that no other sample has.
Timestamp folder_version(const TopicView& topic, PartitionId id) {
  constexpr std::int64_t coarseness_ms = 50;
  const Path folder =
      topic.ours ? topic.ours->paths(id).folder : topic.broker_partition(id).folder.path();
  const std::optional<FileStatus> status = status_of(folder);
  const Timestamp now = folder.context().now();
  return status && now - status->modified > coarseness_ms ? status->modified : now + coarseness_ms;
}

}  // namespace

Activity ActivitySampler::sample() {
  const Clock::time_point now = Clock::now();
  const Clock::duration elapsed = now - std::exchange(last_sample_, now);
  Activity activity{.time = directory_.context().now()};
  TopicViews views(directory_);
  const std::vector<std::string> names = views.names();
  std::erase_if(topics_,
                [&](const auto& entry) { return !std::ranges::binary_search(names, entry.first); });
  for (const std::string& name : names) {
    if (!selection_.topics.empty() && !selection_.covers(name)) continue;
    try {
      activity.topics.push_back(sample_topic(views, name, elapsed));
    } catch (const Error& error) {
      topics_.erase(name);
      if (error.kind() == ErrorKind::not_found) continue;  // it was just deleted
      activity.topics.push_back({.name = name, .error = error.what()});
    }
  }
  activity.groups = directory_.kind() == DirectoryKind::foreign ? sample_broker_groups()
                                                                : sample_groups(activity.topics);
  return activity;
}

TopicActivity ActivitySampler::sample_topic(TopicViews& views, const std::string& name,
                                            std::chrono::duration<double> elapsed) {
  const bool is_new = !topics_.contains(name);
  SampledTopic& topic = topics_[name];
  if (!topic.view.ours || topic.view.ours->refresh()) topic.view = views.open(name);
  Growth growth;
  std::int64_t bytes = 0;
  for (const PartitionId id : topic.view.partitions) {
    SampledPartition& partition = topic.partitions[id];
    const Timestamp folder_modified = folder_version(topic.view, id);
    if (partition.view) {
      partition.view->log().refresh();
    } else {
      partition.view = topic.view.open_partition(id);
    }
    const Growth more = despite_retention(partition.view->log(),
                                          [&] { return update(partition, folder_modified); });
    growth = {growth.records + more.records, growth.bytes + more.bytes};
    bytes += partition.bytes;
  }
  TopicActivity activity{name, bytes};
  if (is_new) return activity;
  activity.records_per_second = static_cast<double>(growth.records) / elapsed.count();
  activity.bytes_per_second = static_cast<double>(growth.bytes) / elapsed.count();
  return activity;
}

ActivitySampler::Growth ActivitySampler::update(SampledPartition& partition,
                                                Timestamp folder_modified) {
  PartitionView& view = *partition.view;
  const LogVersion version{view.stored(), view.log().bounds(), folder_modified};
  if (partition.version == version) return {};
  const LogVersion before = partition.version.value_or(version);
  const auto since = [](OffsetRange range, Offset end) {
    return OffsetRange{std::clamp(end, range.begin, range.end), range.end};
  };
  Growth growth;
  SegmentSize last;
  for (const SegmentSize segment : view.segment_sizes(since(version.stored, before.stored.end))) {
    const bool has_grown = segment.base == partition.last_segment.base;
    growth.bytes += segment.bytes - (has_grown ? partition.last_segment.bytes : 0);
    last = segment;
  }
  const OffsetRange added = since(version.readable, before.readable.end);
  if (!added.empty()) growth.records = view.log().count(added).records;
  std::int64_t bytes = partition.bytes + growth.bytes;
  if (!partition.version || version.stored.begin != before.stored.begin ||
      folder_modified != before.folder_modified) {
    bytes = 0;
    for (const SegmentSize segment : view.segment_sizes(version.stored)) bytes += segment.bytes;
  }
  partition.bytes = bytes;
  partition.last_segment = last;
  partition.version = version;
  return {growth.records, std::max<std::int64_t>(growth.bytes, 0)};
}

std::vector<GroupActivity> ActivitySampler::sample_groups(std::span<const TopicActivity> topics) {
  std::set<std::string> unreadable;
  for (const TopicActivity& topic : topics) {
    if (!topics_.contains(topic.name)) unreadable.insert(topic.name);
  }
  std::map<std::string, SampledTopic*> by_id;
  for (auto& [name, topic] : topics_) by_id[topic.view.id()] = &topic;
  std::vector<GroupActivity> groups;
  for (const Group& group : Group::all_in(directory_)) {
    GroupActivity activity{.name = group.name()};
    try {
      std::vector<PartitionLag> lags;
      for (const Path& folder : group.topic_folders()) {
        const auto topic = by_id.find(std::string(folder.name()));
        if (topic == by_id.end()) {
          const auto other = unreadable.empty() ? std::nullopt : group.topic_of(folder);
          if (!other || !unreadable.contains(other->name())) continue;
          fail(ErrorKind::failure, "its topic {} cannot be read", quote(other->name()));
        }
        for (PartitionLag& lag : lags_in(*topic->second, group)) lags.push_back(std::move(lag));
      }
      if (lags.empty()) continue;
      set_lag(activity, lags, directory_.context().now());
      activity.members = count_live_members(group.members_folder());
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::not_found) continue;  // it or its topic was just deleted
      activity.error = error.what();
    }
    groups.push_back(std::move(activity));
  }
  return groups;
}

std::vector<PartitionLag> ActivitySampler::lags_in(SampledTopic& topic, const Group& group) {
  std::vector<PartitionLag> lags;
  for (const GroupPosition& position : group.positions(topic.view.ours.value())) {
    SampledPartition& partition = topic.partitions.at(static_cast<PartitionId>(lags.size()));
    KnownLag& known = partition.lags[group.name()];
    if (!known.version || known.version != partition.version ||
        known.lag.position.committed != position.committed) {
      known = {partition.version, measure_lag(partition.view->log(), position, LagDetail::time)};
    }
    lags.push_back(known.lag);
  }
  return lags;
}

std::vector<GroupActivity> ActivitySampler::sample_broker_groups() const {
  BrokerGroups all(directory_);
  std::vector<GroupActivity> groups;
  for (const std::string& name : all.names()) {
    std::vector<PartitionLag> lags = all.describe(name, {}, LagDetail::time);
    std::erase_if(lags, [&](const PartitionLag& lag) { return !topics_.contains(lag.topic); });
    if (lags.empty()) continue;
    set_lag(groups.emplace_back(GroupActivity{.name = name}), lags, directory_.context().now());
  }
  return groups;
}

}  // namespace bark
