#include "kafka/cluster_topic.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "base/units.hpp"
#include "record/batch_view.hpp"
#include "record/dead_letter_header.hpp"
#include "record/dead_letter_size.hpp"
#include "record/field.hpp"
#include "topic/log_directory.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

// A broker applies max.message.bytes to the batch, not to the record.
std::size_t size_as_batch(const Record& record) {
  const std::size_t body = 3 + field_size(record.key) + field_size(record.value) +
                           std::max<std::size_t>(record.headers.encoded().size(), 1);
  return batch_layout::records + varint_size(static_cast<std::int64_t>(body)) + body;
}

}  // namespace

ClusterTopic::ClusterTopic(Cluster& cluster, std::string name, const SinkOptions& options)
    : cluster_(cluster),
      name_(std::move(name)),
      fixed_partition_(options.partition),
      partitions_(find_or_create(options)),
      settings_(cluster_.topic_settings(name_)),
      needs_keys_(settings_["cleanup.policy"].find("compact") != std::string::npos),
      batch_limit_(look_up_batch_limit()) {}

SinkTopic ClusterTopic::sink_topic() const {
  const auto type = settings_.find("message.timestamp.type");
  return {partitions_, type != settings_.end() && type->second == "LogAppendTime"};
}

PartitionId ClusterTopic::find_or_create(const SinkOptions& options) {
  check_name("topic", name_);
  PartitionId count = cluster_.partitions(name_).count;
  if (count == 0 && !options.create_partitions) {
    throw no_such_topic(name_, cluster_.config().name(), cluster_.topic_names());
  }
  if (count == 0 && options.partition >= options.create_partitions) {
    throw no_such_partition_in_new_topic(name_, cluster_.config().name(),
                                         options.partition.value_or(0));
  }
  if (count == 0) count = cluster_.create_topic(name_, options.create_partitions.value_or(1), {});
  if (options.partition >= count) throw no_such_partition(name_, *options.partition, count);
  return count;
}

// If the topic's limit is unknown, the broker has to reject an oversized record.
std::size_t ClusterTopic::look_up_batch_limit() {
  const std::optional<std::int64_t> limit = to_integer(settings_["max.message.bytes"]);
  return std::clamp<std::int64_t>(limit.value_or(max_record_bytes), 1, max_record_bytes);
}

bool ClusterTopic::refresh_if_due() {
  if (Clock::now() < next_refresh_) return false;
  const PartitionId known = partitions_;
  partitions_ = std::max(known, cluster_.partitions(name_).count);
  if (expired_before_ != Timestamp{}) expired_before_ = retention_horizon();
  next_refresh_ = Clock::now() + refresh_interval;
  return partitions_ > known;
}

std::optional<Refusal> ClusterTopic::check(const Record& record, std::size_t index) const {
  constexpr std::size_t max_overhead = 128;
  if (record.size() + max_overhead > batch_limit_ && size_as_batch(record) > batch_limit_) {
    return Refusal{index,
                   format("the record takes {} bytes as a batch, and max.message.bytes of {} is {}",
                          size_as_batch(record), quote(name_), batch_limit_),
                   RefusalCode::record_too_large};
  }
  if (needs_keys_ && !record.key) {
    return Refusal{index, format("the record has no key, which Kafka requires as {} is compacted",
                                 quote(name_))};
  }
  if (!fixed_partition_ && record.partition >= partitions_) {
    return Refusal{index, no_such_partition(name_, record.partition, partitions_).what(),
                   RefusalCode::unknown_partition};
  }
  return std::nullopt;
}

void ClusterTopic::warn_if_expired(const Record& record) {
  if (record.timestamp >= expired_before_ || record.timestamp.value < 0) return;
  if (!is_dead_letter(record)) return;
  expired_before_ = {};
  cluster_.config().reporter().warn(format(
      "a dead letter from {} is older than retention.ms of {}, so the broker may delete it at "
      "once; raise that setting, or set message.timestamp.type=LogAppendTime",
      format_time(record.timestamp), quote(name_)));
}

// Records older than this have expired. It is 0 if retention does not use their own timestamps.
Timestamp ClusterTopic::retention_horizon() {
  const std::int64_t retention = to_integer(settings_["retention.ms"]).value_or(-1);
  if (retention < 0 || settings_["cleanup.policy"] == "compact" || sink_topic().log_append_time)
    return {};
  return cluster_.context().now() - retention;
}

}  // namespace bark
