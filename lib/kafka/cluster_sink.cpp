#include "kafka/cluster_sink.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "append/many_topics_sink.hpp"
#include "append/partitioner.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "kafka/cluster_topic.hpp"
#include "kafka/cluster_transaction.hpp"
#include "record/dead_letter_header.hpp"
#include "record/dead_letter_size.hpp"

namespace bark {
namespace {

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
  ClusterSink(const ClusterConfig& config, const std::string& topic, SinkOptions options)
      : options_(std::move(options)),
        cluster_(config),
        own_(&topics_.try_emplace(topic, cluster_, topic, options_).first->second),
        limits_(options_.many_topics ? limits_for_many_topics({own_->batch_limit()})
                                     : SinkLimits{own_->batch_limit()}),
        client_(config, producer_role()) {
    select(*own_);
    // librdkafka requests a producer id after each metadata response, or else every 500 ms. Newer
    // versions drop their bootstrap connection after the first response, so ask twice.
    std::ignore = client_.metadata(handle_);
    if (options_.atomic) transaction_.emplace(client_);
  }
  ~ClusterSink() override {
    api_.purge(client_.handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  }

  [[nodiscard]] const SinkLimits& limits() const override { return limits_; }
  [[nodiscard]] SinkTopic topic() const override { return own_->sink_topic(); }

  void select_topic(std::string_view name) override {
    select(name.empty() ? *own_ : topic_for(name, options_));
  }

  std::optional<Refusal> add(Records records) override {
    if (selected_->refresh_if_due()) std::ignore = client_.metadata(handle_);
    for (std::size_t index = 0; index < records.size(); ++index) {
      const Record& record = records[index];
      if (std::optional<Refusal> refusal = selected_->check(record, index)) {
        if (send_without_dead_letter_headers(record)) continue;
        return refusal;
      }
      send(record);
    }
    poll({});
    return std::nullopt;
  }

  std::optional<Refusal> add_dead_letter(std::string_view topic, const Record& record) override {
    ClusterTopic& before = *selected_;
    select(topic_for(topic, {}));
    is_counting_ = false;
    std::optional<Refusal> refusal = add({&record, 1});
    is_counting_ = true;
    select(before);
    return refusal;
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
    if (transaction_) transaction_->commit();
    receipts_.insert(receipts_.end(), unsynced_receipts_.begin(), unsynced_receipts_.end());
    unsynced_receipts_.clear();
  }

  std::vector<Receipt> take_receipts() override { return std::exchange(receipts_, {}); }
  [[nodiscard]] std::int64_t stored() const override { return is_uncommitted() ? 0 : stored_; }
  [[nodiscard]] std::int64_t stored_prefix() const override {
    return is_uncommitted() ? 0 : stored_prefix_;
  }

 private:
  [[nodiscard]] bool is_uncommitted() const {
    return transaction_ && !transaction_->is_committed();
  }

  ClusterTopic& topic_for(std::string_view name, const SinkOptions& options) {
    if (const auto found = topics_.find(name); found != topics_.end()) return found->second;
    check_room_for_topic(topics_.size(), name);
    return topics_.try_emplace(std::string(name), cluster_, std::string(name), options)
        .first->second;
  }

  void select(ClusterTopic& topic) {
    Owned<rd_kafka_topic_t>& handle = handles_[&topic];
    if (!handle) {
      handle = client_.topic(topic.name());
      std::ignore = client_.metadata(handle.get());
    }
    selected_ = &topic;
    handle_ = handle.get();
  }

  Client::Role producer_role() {
    constexpr std::size_t queue_bytes = 64 * mib;
    constexpr std::size_t request_overhead = 4 * kib;
    const std::size_t batch_bytes = std::min(options_.batch_bytes, own_->batch_limit());
    Client::Role role{
        .type = RD_KAFKA_PRODUCER,
        .defaults = {{"batch.size", std::to_string(batch_bytes)},
                     {"message.max.bytes", std::to_string(limits_.record_bytes + request_overhead)},
                     {"queue.buffering.max.kbytes",
                      std::to_string((queue_bytes + limits_.record_bytes) / kib)},
                     {"message.timeout.ms", "60000"}},
        .required = {{"acks", "all"}, {"enable.idempotence", "true"}},
        .on_delivery = [this](const rd_kafka_message_t& message) { on_delivery(message); }};
    if (options_.atomic) {
      ClusterTransaction::configure(role);
    } else {
      // Without this guarantee, the records after a rejected batch would be stored.
      role.required.push_back({"enable.gapless.guarantee", "true"});
    }
    if (options_.codec) {
      role.required.push_back({"compression.type", std::string(name_of(*options_.codec))});
    }
    return role;
  }

  // Headers count toward max.message.bytes. Returns false if the record is refused without them
  // too.
  bool send_without_dead_letter_headers(const Record& record) {
    HeadersBuilder headers;
    const Record smaller = without_dead_letter_headers(record, headers);
    if (selected_->check(smaller)) return false;
    if (!std::exchange(warned_of_headers_, true)) {
      warn(
          format("the headers bark.* were left off a dead letter, which would exceed "
                 "max.message.bytes of {} with them",
                 quote(selected_->name())));
    }
    selected_->warn_if_expired(record);
    send(smaller);
    return true;
  }

  void warn(const Message& message) const { cluster_.config().reporter().warn(message); }

  [[nodiscard]] PartitionId choose_partition(const Record& record) {
    const PartitionId given = selected_->fixed_partition().value_or(record.partition);
    if (given != any_partition) return given;
    return library_partitions_ ? RD_KAFKA_PARTITION_UA
                               : partitioner_.choose(record.key, selected_->partitions());
  }

  void send(const Record& record) {
    selected_->warn_if_expired(record);
    const PartitionId partition = choose_partition(record);
    Owned<rd_kafka_headers_t> headers = to_rdkafka_headers(record.headers);
    // The delivery report fills this in. A deque never moves its elements.
    std::optional<Receipt>* receipt = is_counting_ ? &in_flight_.emplace_back() : nullptr;
    const std::int64_t time =
        record.timestamp.value != 0 ? record.timestamp.value : time_for_zero();
    for (;;) {
      const KafkaCode code = api_.producev(
          client_.handle(), RD_KAFKA_VTYPE_RKT, handle_, RD_KAFKA_VTYPE_PARTITION, partition,
          RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY, pointer_to(record.key),
          size_of(record.key), RD_KAFKA_VTYPE_VALUE, pointer_to(record.value),
          size_of(record.value), RD_KAFKA_VTYPE_TIMESTAMP, time, RD_KAFKA_VTYPE_HEADERS,
          headers.get(), RD_KAFKA_VTYPE_OPAQUE, receipt, RD_KAFKA_VTYPE_END);
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) break;
      if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL || reported_ == sent_) note_failure(code, handle_);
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
    const Error error = client_.failure("append to " + quote(failed_topic_), *failure_);
    const std::string doubt = in_doubt_ == 0 || transaction_
                                  ? ""
                                  : "; outcome unknown for " + format_count(in_doubt_, "record");
    throw_for(*failure_, error.reworded(error.message() + doubt));
  }

  void on_delivery(const rd_kafka_message_t& message) {
    ++reported_;
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      in_doubt_ += api_.message_status(&message) != RD_KAFKA_MSG_STATUS_NOT_PERSISTED ? 1 : 0;
      return note_failure(message.err, message.rkt);
    }
    if (message._private == nullptr) return;
    ++stored_;
    *static_cast<std::optional<Receipt>*>(message._private) =
        Receipt{message.partition, {std::max<std::int64_t>(message.offset, -1)}};
    for (; !in_flight_.empty() && in_flight_.front(); in_flight_.pop_front()) {
      ++stored_prefix_;
      if (options_.receipts) unsynced_receipts_.push_back(*in_flight_.front());
    }
  }

  void note_failure(KafkaCode code, const rd_kafka_topic_t* topic) {
    if (failure_) return;
    failure_ = code;
    failed_topic_ = api_.topic_name(topic);
  }

  const Rdkafka& api_ = rdkafka();
  SinkOptions options_;
  Cluster cluster_;
  std::map<std::string, ClusterTopic, std::less<>> topics_;
  ClusterTopic* own_;
  ClusterTopic* selected_ = nullptr;
  rd_kafka_topic_t* handle_ = nullptr;  // of selected_
  bool is_counting_ = true;             // false while a dead letter is sent
  SinkLimits limits_;
  Partitioner partitioner_;
  bool library_partitions_ = uses_other_partitioner(cluster_.config());
  bool warned_of_zero_ = false;
  bool warned_of_headers_ = false;

  std::int64_t sent_ = 0;
  std::int64_t reported_ = 0;
  std::int64_t stored_ = 0;
  std::int64_t stored_prefix_ = 0;
  // An element for each record after the stored prefix, which is set once that record is stored.
  std::deque<std::optional<Receipt>> in_flight_;
  std::int64_t in_doubt_ = 0;
  std::optional<KafkaCode> failure_;  // the first
  std::string failed_topic_;
  std::deque<Receipt> unsynced_receipts_;
  std::vector<Receipt> receipts_;

  Client client_;
  std::map<const ClusterTopic*, Owned<rd_kafka_topic_t>> handles_;
  std::optional<ClusterTransaction> transaction_;
};

}  // namespace

std::unique_ptr<Sink> open_cluster_sink(const ClusterConfig& config, const std::string& topic,
                                        const SinkOptions& options) {
  return std::make_unique<ClusterSink>(config, topic, options);
}

}  // namespace bark
