#pragma once

#include <optional>

#include "append/partitioner.hpp"
#include "append/sink.hpp"
#include "record/batch_builder.hpp"
#include "topic/record_validator.hpp"

namespace bark {

// Checks each new record against its topic's size limit, partition count and schema, and assigns
// its partition. Throws ErrorCode::read_only if the topic is a mirror's copy.
class RecordGate {
 public:
  // Uses only `partition` and `codec` of the options.
  RecordGate(Topic topic, const SinkOptions& options);

  [[nodiscard]] const Topic& topic() const { return topic_; }
  [[nodiscard]] const SinkLimits& limits() const { return limits_; }
  [[nodiscard]] SinkTopic sink_topic() const {
    return {topic_.partitions(), topic_.settings().timestamp_type() == TimestampType::log_append};
  }
  // The options for a batch that is finished at this moment.
  [[nodiscard]] BatchOptions batch_options() const;

  // Reloads the topic, and returns whether it has changed.
  bool refresh();
  // As refresh(), but at most every 10 ms, or after the next call of expire().
  bool refresh_if_due();
  void expire() { next_refresh_ = {}; }

  // Returns the record's partition, or nullopt if the record is refused.
  [[nodiscard]] std::optional<PartitionId> admit(const Record& record) {
    const bool plain = record.size() <= limits_.record_bytes && !limits_.has_schema &&
                       record.partition < topic_.partitions() &&
                       record.timestamp >= expired_before_;
    if (!plain && !check(record)) return std::nullopt;
    const PartitionId named = fixed_partition_.value_or(record.partition);
    return named != any_partition ? named : partitioner_.choose(record.key, topic_.partitions());
  }
  // Why admit() last refused a record.
  [[nodiscard]] Refusal refusal(std::size_t index = 0) const { return {index, reason_, code_}; }

 private:
  void load_settings();
  [[nodiscard]] bool check(const Record& record);
  [[nodiscard]] bool refuse(RefusalCode code, std::string reason);

  Topic topic_;
  std::optional<PartitionId> fixed_partition_;
  std::optional<Codec> codec_override_;
  Partitioner partitioner_;
  SinkLimits limits_;
  RecordValidator validator_;
  Timestamp expired_before_ = Timestamp::min();  // the first older record gets a warning
  bool warned_of_expiry_ = false;
  Clock::time_point next_refresh_;
  std::string reason_;
  RefusalCode code_{};
};

}  // namespace bark
