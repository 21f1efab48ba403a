#include "kafka/fetcher.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/limits.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

NullableBytes bytes_at(const void* data, std::size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(data), size);
}

Client::Role fetching_role(FetchMode mode, std::size_t partitions, const Context& context) {
  const std::size_t budget = context.budget.memory_bytes / 8;
  const std::size_t fetch_bytes =
      std::clamp<std::size_t>(budget / std::max<std::size_t>(partitions, 1), 16 * kib, mib);
  const bool long_poll = mode == FetchMode::long_poll;
  return {.defaults = {{"check.crcs", "true"},
                       {"max.partition.fetch.bytes", std::to_string(fetch_bytes)},
                       {"fetch.error.backoff.ms", "50"},
                       // From librdkafka 2.2 on, the pause after a fetch that fills the queue.
                       {"fetch.queue.backoff.ms", "2"},
                       // Newer versions wait this long before they report a deleted topic.
                       {"topic.metadata.propagation.max.ms", "2000"},
                       {"fetch.wait.max.ms", long_poll ? "200" : "5"},
                       {"queued.min.messages", long_poll ? "10000" : "1"},
                       {"queued.max.messages.kbytes", "8192"}},
          .required = {{"auto.offset.reset", "error"},
                       {"enable.auto.commit", "false"},
                       {"enable.auto.offset.store", "false"},
                       {"enable.partition.eof", "true"}}};
}

}  // namespace

Fetcher::Fetcher(Client& client, rd_kafka_topic_t& topic, PartitionName name, int event)
    : client_(client),
      topic_(topic),
      name_(std::move(name)),
      event_(event),
      full_messages_(client.number("queued.min.messages")),
      full_bytes_(client.number("queued.max.messages.kbytes") * 1000) {}

void Fetcher::move_to(Offset offset) {
  if (queue_ && offset == next_) return;
  stop();
  Owned<rd_kafka_queue_t> queue(api_.queue_new(client_.handle()));
  const eventfd_t one = 1;
  api_.queue_io_event_enable(queue.get(), event_, &one, sizeof one);
  if (api_.consume_start_queue(&topic_, name_.id, offset.value, queue.get()) != 0) {
    throw client_.failure("read " + quote(name_.topic), api_.last_error());
  }
  queue_ = std::move(queue);
  next_ = offset;
}

void Fetcher::stop() {
  if (!queue_) return;
  api_.queue_io_event_enable(queue_.get(), -1, nullptr, 0);
  api_.consume_stop(&topic_, name_.id);
  queue_.reset();
}

bool Fetcher::has_queued() const { return queue_ && api_.queue_length(queue_.get()) > 0; }

struct Fetcher::CollectState {
  Fetcher* fetcher;
  RecordStore* store;
  const Request* request;
  bool has_begun = false;
  bool has_woken = false;
};

std::optional<FetchError> Fetcher::collect(Fetched& into, const Request& request) {
  into.store.clear();
  into.range.begin = next_;
  CollectState state{this, &into.store, &request};
  const int served = api_.consume_callback_queue(
      queue_.get(), static_cast<int>(request.wait.count()),
      [](rd_kafka_message_t* message, void* opaque) {
        CollectState& passed = *static_cast<CollectState*>(opaque);
        passed.fetcher->on_message(*message, passed);
      },
      &state);
  into.range.end = next_;
  last_stride_ = next_ - into.range.begin;
  const bool was_full = served >= full_messages_ || into.store.bytes() >= full_bytes_;
  if (error_ || next_ >= request.end) {
    stop();
  } else if (was_full && !state.has_woken) {
    wake_leader();
  }
  return std::exchange(error_, std::nullopt);
}

void Fetcher::on_message(const rd_kafka_message_t& message, CollectState& state) {
  if (error_) return;
  // The queue is empty by now. Far from the end, the next fetch can run while we copy this one.
  if (!std::exchange(state.has_begun, true) && last_stride_ >= full_messages_ &&
      state.request->end - next_ > 2 * last_stride_) {
    wake_leader();
    state.has_woken = true;
  }
  if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    // The last offsets may hold no record: they may be transaction markers or aborted records.
    next_ = std::max(next_, Offset{message.offset});
    return;
  }
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    error_ = {message.err, api_.message_errstr(&message)};
    return;
  }
  if (Offset{message.offset} < next_) return;
  rd_kafka_timestamp_type_t type = RD_KAFKA_TIMESTAMP_NOT_AVAILABLE;
  Record record{.offset = {message.offset},
                .timestamp = {api_.message_timestamp(&message, &type)},
                .key = bytes_at(message.key, message.key_len),
                .value = bytes_at(message.payload, message.len),
                .partition = name_.id};
  if (type == RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME) record.timestamp_type = TimestampType::log_append;
  if (state.request->headers == HeaderUse::needed && !read_headers(message, record)) return;
  state.store->add(record);
  next_ = record.offset + 1;
}

bool Fetcher::read_headers(const rd_kafka_message_t& message, Record& record) {
  rd_kafka_headers_t* headers = nullptr;
  const KafkaCode code = api_.message_headers(&message, &headers);
  if (code == RD_KAFKA_RESP_ERR__NOENT) return true;
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    error_ = {code, format("librdkafka cannot read the headers at offset {}", record.offset)};
    return false;
  }
  headers_.clear();
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  for (std::size_t at = 0; api_.header_get_all(headers, at, &name, &value, &size) == 0; ++at) {
    headers_.add(name, bytes_at(value, size));
  }
  record.headers = headers_.headers();
  return true;
}

// librdkafka pauses a partition whose queue is full, and before 2.2 takes up to a second to see
// that it was emptied. Any request wakes the leader's thread at once, whatever the answer.
void Fetcher::wake_leader() {
  constexpr int timeout_ms = 2000;
  const Owned<rd_kafka_topic_partition_list_t> list(api_.topic_partition_list_new(1));
  api_.topic_partition_list_add(list.get(), name_.topic.c_str(), name_.id)->offset =
      RD_KAFKA_OFFSET_END;
  api_.offsets_for_times(client_.handle(), list.get(), timeout_ms);
}

FetchPool::FetchPool(const ClusterConfig& config, FetchMode mode, std::size_t partitions)
    : client_(config, fetching_role(mode, partitions, config.context())),
      event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (event_ < 0) fail_system(errno, "cannot prepare to read from {}", config.name());
}

FetchPool::~FetchPool() {
  topics_.clear();
  close(event_);
}

Fetcher& FetchPool::fetcher(const PartitionName& name) {
  KnownTopic& topic = topics_[name.topic];
  if (!topic.handle) topic.handle = client_.topic(name.topic);
  if (name.id >= topic.partitions) {
    // Without this request, librdkafka would notice a new partition only after some minutes.
    const Owned<const rd_kafka_metadata_t> metadata = client_.metadata(topic.handle.get());
    if (metadata->topic_cnt > 0) topic.partitions = metadata->topics[0].partition_cnt;
  }
  return topic.fetchers.try_emplace(name.id, client_, *topic.handle, name, event_).first->second;
}

void FetchPool::clear_event() const {
  eventfd_t count = 0;
  eventfd_read(event_, &count);
}

}  // namespace bark
