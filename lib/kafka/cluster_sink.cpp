#include "kafka/cluster_sink.hpp"

#include <algorithm>
#include <deque>

#include "append/partitioner.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "kafka/cluster.hpp"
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

// librdkafka reads a null pointer as a null field, and an empty view may have a null pointer.
const char* pointer_to(const NullableBytes& bytes) {
  if (!bytes) return nullptr;
  return bytes->empty() ? "" : bytes->data();
}

std::size_t size_of(const NullableBytes& bytes) { return bytes ? bytes->size() : 0; }

Owned<rd_kafka_headers_t> to_rdkafka_headers(Headers headers) {
  if (headers.empty()) return nullptr;
  Owned<rd_kafka_headers_t> made(rdkafka().headers_new(4));
  for (const Header& header : headers) {
    rdkafka().header_add(made.get(), pointer_to(header.name), std::ssize(header.name),
                         pointer_to(header.value), static_cast<ssize_t>(size_of(header.value)));
  }
  return made;
}

// Whether the user has chosen a librdkafka partitioner that does not hash keys with murmur2.
bool uses_other_partitioner(const ClusterConfig& config) {
  std::string_view chosen = "murmur2";
  for (const ClientSetting& setting : config.settings()) {
    if (setting.name == "partitioner" || setting.name == "topic.partitioner")
      chosen = setting.value;
  }
  return !chosen.starts_with("murmur2");
}

class ClusterSink final : public Sink {
 public:
  ClusterSink(const ClusterConfig& config, std::string topic, SinkOptions options)
      : options_(std::move(options)),
        name_(std::move(topic)),
        cluster_(config),
        partitions_(find_or_create()),
        settings_(cluster_.topic_settings(name_)),
        needs_keys_(settings_["cleanup.policy"].find("compact") != std::string::npos),
        batch_limit_(look_up_batch_limit()),
        limits_{.record_bytes = batch_limit_},
        client_(config, producer_role()),
        topic_(client_.topic(name_)) {
    std::ignore = client_.metadata(topic_.get());
    // librdkafka requests a producer id after each metadata response, or else every 500 ms. Newer
    // versions drop their bootstrap connection after the first response, so ask twice.
    std::ignore = client_.metadata(topic_.get());
  }
  ~ClusterSink() override {
    api_.purge(client_.handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  }

  [[nodiscard]] const SinkLimits& limits() const override { return limits_; }
  [[nodiscard]] SinkTopic topic() const override {
    const auto type = settings_.find("message.timestamp.type");
    return {partitions_, type != settings_.end() && type->second == "LogAppendTime"};
  }

  std::optional<Refusal> add(Records records) override {
    refresh_metadata();
    for (std::size_t index = 0; index < records.size(); ++index) {
      const Record& record = records[index];
      if (std::optional<Refusal> refusal = check(record, index)) {
        if (send_without_dead_letter_headers(record)) continue;
        return refusal;
      }
      warn_if_expired(record);
      send(record);
    }
    poll({});
    return std::nullopt;
  }

  // librdkafka sends by itself, after linger.ms.
  void flush() override { poll({}); }

  void sync() override {
    constexpr int slice_ms = 100;
    const bool had_failed = failure_.has_value();
    while (reported_ < sent_) {
      rdkafka().flush(client_.handle(), slice_ms);
      if (!had_failed) poll({});
    }
    if (had_failed) return;
    receipts_.insert(receipts_.end(), unsynced_receipts_.begin(), unsynced_receipts_.end());
    unsynced_receipts_.clear();
  }

  std::vector<Receipt> take_receipts() override { return std::exchange(receipts_, {}); }
  [[nodiscard]] std::int64_t stored() const override { return stored_; }
  [[nodiscard]] std::int64_t stored_prefix() const override { return stored_prefix_; }

 private:
  static constexpr Duration refresh_interval{10'000};

  PartitionId find_or_create() {
    check_name("topic", name_);
    PartitionId count = cluster_.partitions(name_).count;
    if (count == 0 && !options_.create_partitions) {
      throw no_such_topic(name_, cluster_.config().name(), cluster_.topic_names());
    }
    if (count == 0 && options_.partition >= options_.create_partitions) {
      throw no_such_partition_in_new_topic(name_, cluster_.config().name(),
                                           options_.partition.value_or(0));
    }
    if (count == 0)
      count = cluster_.create_topic(name_, options_.create_partitions.value_or(1), {});
    if (options_.partition >= count) throw no_such_partition(name_, *options_.partition, count);
    return count;
  }

  // If the topic's limit is unknown, the broker has to reject an oversized record.
  std::size_t look_up_batch_limit() {
    const std::optional<std::int64_t> limit = to_integer(settings_["max.message.bytes"]);
    return std::clamp<std::int64_t>(limit.value_or(max_record_bytes), 1, max_record_bytes);
  }

  Client::Role producer_role() {
    constexpr std::size_t queue_bytes = 64 * mib;
    constexpr std::size_t request_overhead = 4 * kib;
    const std::size_t batch_bytes = std::min(options_.batch_bytes, batch_limit_);
    Client::Role role{
        .type = RD_KAFKA_PRODUCER,
        .defaults = {{"batch.size", std::to_string(batch_bytes)},
                     {"message.max.bytes", std::to_string(batch_limit_ + request_overhead)},
                     {"queue.buffering.max.kbytes",
                      std::to_string((queue_bytes + batch_limit_) / kib)},
                     {"message.timeout.ms", "60000"}},
        // Without the gapless guarantee, the records after a rejected batch would be stored.
        .required = {{"acks", "all"},
                     {"enable.idempotence", "true"},
                     {"enable.gapless.guarantee", "true"}},
        .on_delivery = [this](const rd_kafka_message_t& message) { on_delivery(message); }};
    if (options_.codec) {
      role.required.push_back({"compression.type", std::string(name_of(*options_.codec))});
    }
    return role;
  }

  void refresh_metadata() {
    if (Clock::now() < next_refresh_) return;
    if (const PartitionId count = cluster_.partitions(name_).count; count > partitions_) {
      std::ignore = client_.metadata(topic_.get());
      partitions_ = count;
    }
    if (expired_before_ != Timestamp{}) expired_before_ = retention_horizon();
    next_refresh_ = Clock::now() + refresh_interval;
  }

  [[nodiscard]] std::optional<Refusal> check(const Record& record, std::size_t index = 0) const {
    constexpr std::size_t max_overhead = 128;
    if (record.size() + max_overhead > batch_limit_ && size_as_batch(record) > batch_limit_) {
      return Refusal{
          index,
          format("the record takes {} bytes as a batch, and max.message.bytes of {} is {}",
                 size_as_batch(record), quote(name_), batch_limit_),
          RefusalCode::record_too_large};
    }
    if (needs_keys_ && !record.key) {
      return Refusal{index, format("the record has no key, which Kafka requires as {} is compacted",
                                   quote(name_))};
    }
    if (!options_.partition && record.partition >= partitions_) {
      return Refusal{index, no_such_partition(name_, record.partition, partitions_).what(),
                     RefusalCode::unknown_partition};
    }
    return std::nullopt;
  }

  // Headers count toward max.message.bytes. Returns false if the record is refused without them
  // too.
  bool send_without_dead_letter_headers(const Record& record) {
    HeadersBuilder headers;
    const Record smaller = without_dead_letter_headers(record, headers);
    if (check(smaller)) return false;
    if (!std::exchange(warned_of_headers_, true)) {
      warn(
          format("bark.error and bark.source were left off a dead letter, which would exceed "
                 "max.message.bytes of {} with them",
                 quote(name_)));
    }
    warn_if_expired(record);
    send(smaller);
    return true;
  }

  // A broker's retention uses record timestamps, and a dead letter keeps its original one.
  void warn_if_expired(const Record& record) {
    if (record.timestamp >= expired_before_ || record.timestamp.value < 0) return;
    if (!is_dead_letter(record)) return;
    expired_before_ = {};
    warn(format(
        "a dead letter from {} is older than retention.ms of {}, so the broker may delete it at "
        "once; raise that setting, or set message.timestamp.type=LogAppendTime",
        format_time(record.timestamp), quote(name_)));
  }

  // Records older than this have expired. It is 0 if retention does not use their own timestamps.
  [[nodiscard]] Timestamp retention_horizon() {
    const std::int64_t retention = to_integer(settings_["retention.ms"]).value_or(-1);
    if (retention < 0 || settings_["cleanup.policy"] == "compact" || topic().log_append_time)
      return {};
    return cluster_.context().now() - retention;
  }

  void warn(const Message& message) const { cluster_.config().reporter().warn(message); }

  [[nodiscard]] PartitionId choose_partition(const Record& record) {
    const PartitionId given = options_.partition.value_or(record.partition);
    if (given != any_partition) return given;
    return library_partitions_ ? RD_KAFKA_PARTITION_UA
                               : partitioner_.choose(record.key, partitions_);
  }

  void send(const Record& record) {
    const PartitionId partition = choose_partition(record);
    Owned<rd_kafka_headers_t> headers = to_rdkafka_headers(record.headers);
    // The delivery report fills this in. A deque never moves its elements.
    std::optional<Receipt>* receipt = &in_flight_.emplace_back();
    const std::int64_t time =
        record.timestamp.value != 0 ? record.timestamp.value : time_for_zero();
    for (;;) {
      const KafkaCode code = api_.producev(
          client_.handle(), RD_KAFKA_VTYPE_RKT, topic_.get(), RD_KAFKA_VTYPE_PARTITION, partition,
          RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY, pointer_to(record.key),
          size_of(record.key), RD_KAFKA_VTYPE_VALUE, pointer_to(record.value),
          size_of(record.value), RD_KAFKA_VTYPE_TIMESTAMP, time, RD_KAFKA_VTYPE_HEADERS,
          headers.get(), RD_KAFKA_VTYPE_OPAQUE, receipt, RD_KAFKA_VTYPE_END);
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) break;
      if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL || reported_ == sent_) note_failure(code);
      poll(failure_ ? Duration() : Duration(100));
    }
    std::ignore = headers.release();  // the message owns them now
    ++sent_;
  }

  std::int64_t time_for_zero() {
    if (!std::exchange(warned_of_zero_, true)) {
      warn("a timestamp of 0 is stored as 1, since librdkafka would replace it with the present");
    }
    return 1;
  }

  // Handles delivery reports. After a failure it waits for all outstanding ones, and throws.
  void poll(Duration wait) {
    client_.poll(wait);
    if (!failure_) return;
    api_.purge(client_.handle(), RD_KAFKA_PURGE_F_QUEUE);
    while (reported_ < sent_) client_.poll(Duration(100));
    const Error error = client_.failure("append to " + quote(name_), *failure_);
    const std::string doubt =
        in_doubt_ == 0 ? "" : "; outcome unknown for " + format_count(in_doubt_, "record");
    throw_for(*failure_, error.reworded(error.message() + doubt));
  }

  void on_delivery(const rd_kafka_message_t& message) {
    ++reported_;
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      in_doubt_ += api_.message_status(&message) != RD_KAFKA_MSG_STATUS_NOT_PERSISTED ? 1 : 0;
      return note_failure(message.err);
    }
    ++stored_;
    *static_cast<std::optional<Receipt>*>(message._private) =
        Receipt{message.partition, {std::max<std::int64_t>(message.offset, -1)}};
    for (; !in_flight_.empty() && in_flight_.front(); in_flight_.pop_front()) {
      ++stored_prefix_;
      if (options_.receipts) unsynced_receipts_.push_back(*in_flight_.front());
    }
  }

  void note_failure(KafkaCode code) { failure_ = failure_.value_or(code); }

  const Rdkafka& api_ = rdkafka();
  SinkOptions options_;
  std::string name_;
  Cluster cluster_;
  PartitionId partitions_;
  Cluster::TopicSettings settings_;
  bool needs_keys_;
  std::size_t batch_limit_;
  SinkLimits limits_;
  Partitioner partitioner_;
  bool library_partitions_ = uses_other_partitioner(cluster_.config());
  Clock::time_point next_refresh_ = Clock::now() + refresh_interval;
  bool warned_of_zero_ = false;
  bool warned_of_headers_ = false;
  Timestamp expired_before_ = retention_horizon();  // 0 after its one warning

  std::int64_t sent_ = 0;
  std::int64_t reported_ = 0;
  std::int64_t stored_ = 0;
  std::int64_t stored_prefix_ = 0;
  // An element for each record after the stored prefix, which is set once that record is stored.
  std::deque<std::optional<Receipt>> in_flight_;
  std::int64_t in_doubt_ = 0;
  std::optional<KafkaCode> failure_;  // the first
  std::deque<Receipt> unsynced_receipts_;
  std::vector<Receipt> receipts_;

  Client client_;
  Owned<rd_kafka_topic_t> topic_;
};

}  // namespace

std::unique_ptr<Sink> open_cluster_sink(const ClusterConfig& config, const std::string& topic,
                                        const SinkOptions& options) {
  return std::make_unique<ClusterSink>(config, topic, options);
}

}  // namespace bark
