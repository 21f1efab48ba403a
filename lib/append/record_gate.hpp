#pragma once

#include <optional>
#include <string>

#include "append/partitioner.hpp"
#include "append/types.hpp"
#include "record/batch_builder.hpp"
#include "schema/schema.hpp"
#include "topic/topic.hpp"

namespace bark {

// Every new record passes here on its way into a topic: this holds it to the topic's limits and
// schema, and gives it its partition. It refuses a mirror's copy outright.
class RecordGate {
 public:
  // Of the options, `partition` and `codec` count here.
  RecordGate(Topic topic, const SinkOptions& options);

  [[nodiscard]] const Topic& topic() const { return topic_; }
  [[nodiscard]] const SinkLimits& limits() const { return limits_; }
  // For a batch that is finished now.
  [[nodiscard]] BatchOptions batch_options() const;

  // Takes up any change of the topic, and says whether there was one.
  bool refresh();

  // The record's partition, or nothing if it is refused: refusal() then says why.
  [[nodiscard]] std::optional<PartitionId> admit(const Record& record) {
    const bool plain = record.size() <= limits_.record_bytes && !schema_ &&
                       record.partition < topic_.partitions() &&
                       record.timestamp >= expired_before_;
    if (!plain && !examine(record)) return std::nullopt;
    const PartitionId named = fixed_partition_.value_or(record.partition);
    return named != any_partition ? named : partitioner_.choose(record.key, topic_.partitions());
  }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

 private:
  void take_up_settings();
  [[nodiscard]] bool examine(const Record& record);

  Topic topic_;
  std::optional<PartitionId> fixed_partition_;
  std::optional<Codec> chosen_codec_;
  Partitioner partitioner_;
  SinkLimits limits_;
  std::optional<Schema> schema_;
  Timestamp expired_before_ = Timestamp::min();  // until its one warning
  bool warned_of_expiry_ = false;
  std::string refusal_;
};

}  // namespace bark
