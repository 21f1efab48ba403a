#include "kafka/group_client.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>

#include "base/quote.hpp"
#include "base/time.hpp"

namespace bark {
namespace {

using PartitionList = Owned<rd_kafka_topic_partition_list_t>;

// The first word of each commit's metadata, by which Bark recognises its own.
constexpr std::string_view commit_signature = "bark";

std::string commit_metadata(const PartitionKey& key, const ClusterNotes& notes) {
  constexpr std::size_t limit = 4096;  // the default of offset.metadata.max.bytes
  const auto note = notes.find(key);
  if (note == notes.end() || note->second.empty()) return std::string(commit_signature);
  const std::string text = format("{} {}", commit_signature, note->second);
  return text.substr(0, text.size() <= limit ? limit : text.rfind(' ', limit));
}

Client::Role member_role(const std::string& group) {
  // A slow command or a full pipe is no reason to lose a partition. A dead process is.
  return {.defaults = {{"max.poll.interval.ms", "86400000"},
                       {"session.timeout.ms", "10000"},
                       {"heartbeat.interval.ms", "500"},
                       {"topic.metadata.refresh.interval.ms", "5000"}},
          .required = {{"group.id", group},
                       {"enable.auto.commit", "false"},
                       {"enable.auto.offset.store", "false"},
                       {"enabled_events", std::to_string(RD_KAFKA_EVENT_REBALANCE)}}};
}

PartitionList new_list() { return PartitionList(rdkafka().topic_partition_list_new(1)); }

std::span<const rd_kafka_topic_partition_t> entries_of(
    const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

KafkaCode first_error(KafkaCode code, const rd_kafka_topic_partition_list_t& list) {
  for (const rd_kafka_topic_partition_t& entry : entries_of(list)) {
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) code = entry.err;
  }
  return code;
}

bool means_assignment_lost(KafkaCode code) {
  constexpr std::array codes{
      RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS, RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION,
      RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID, RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST,
      RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED};
  return std::ranges::count(codes, code) > 0;
}

}  // namespace

GroupClient::GroupClient(const ClusterConfig& config, std::string group)
    : group_(std::move(group)) {
  if (group_.empty()) fail(ErrorKind::usage, "the group's name is empty");
  connect(config);
}

GroupClient::~GroupClient() { leave(); }

void GroupClient::connect(const ClusterConfig& config) {
  Client::Role role = member_role(group_);
  if (prefers_cooperative_) {
    role.defaults.push_back({"partition.assignment.strategy", "cooperative-sticky"});
  }
  auto client = std::make_unique<Client>(config, std::move(role));
  events_.reset(rdkafka().queue_get_consumer(client->handle()));
  client_ = std::move(client);
}

// librdkafka cannot offer eager and cooperative assignors in one request.
void GroupClient::rejoin_as_cooperative() {
  const std::set<std::string> topics = topics_;
  leave();
  prefers_cooperative_ = true;
  connect(client_->config());
  subscribe(topics);
}

// Without a LeaveGroup request, this member's partitions would be idle until its session times out.
void GroupClient::leave() {
  constexpr Duration timeout{3000};
  constexpr int slice_ms = 2;
  if (topics_.empty()) return;
  topics_.clear();
  const Rdkafka& api = rdkafka();
  if (unanswered_) accept();
  api.error_destroy(api.consumer_close_queue(client_->handle(), events_.get()));
  const Clock::time_point deadline = Clock::now() + timeout;
  while (api.consumer_closed(client_->handle()) == 0 && Clock::now() < deadline) {
    const Owned<rd_kafka_event_t> event(api.queue_poll(events_.get(), slice_ms));
    if (api.event_type(event.get()) != RD_KAFKA_EVENT_REBALANCE) continue;
    unanswered_ = api.event_error(event.get());
    accept();
  }
}

void GroupClient::subscribe(const std::set<std::string>& topics) {
  const PartitionList list = new_list();
  for (const std::string& topic : topics) {
    rdkafka().topic_partition_list_add(list.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
    // librdkafka joins only once it has the metadata of the topics, and is slow to request it.
    std::ignore = client_->metadata(client_->topic(topic).get());
  }
  const KafkaCode code = rdkafka().subscribe(client_->handle(), list.get());
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw client_->failure("join group " + quote(group_), code);
  topics_ = topics;
}

std::optional<GroupClient::RebalanceEvent> GroupClient::poll() {
  const Rdkafka& api = rdkafka();
  client_->poll();
  while (Owned<rd_kafka_event_t> event{api.queue_poll(events_.get(), 0)}) {
    const KafkaCode code = api.event_error(event.get());
    if (api.event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) {
      unanswered_ = code;
      const bool assigns = code == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
      RebalanceEvent rebalance{assigns ? RebalanceEvent::Kind::assign
                                       : RebalanceEvent::Kind::revoke};
      for (const auto& entry : entries_of(*api.event_topic_partition_list(event.get()))) {
        rebalance.partitions.emplace(entry.topic, entry.partition);
      }
      return rebalance;
    }
    if (code == RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL && !prefers_cooperative_ &&
        !is_cooperative()) {
      event.reset();  // it belongs to the old client
      rejoin_as_cooperative();
      break;
    }
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR || is_transient(code) || means_assignment_lost(code))
      continue;
    throw client_->failure("take part in group " + quote(group_), code,
                           api.event_error_string(event.get()));
  }
  return std::nullopt;
}

void GroupClient::accept() {
  const Rdkafka& api = rdkafka();
  const bool assigned = std::exchange(unanswered_, {}) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  const PartitionList none = new_list();
  if (is_cooperative()) {
    const auto answer = assigned ? api.incremental_assign : api.incremental_unassign;
    api.error_destroy(answer(client_->handle(), none.get()));
  } else {
    // The answer to an assignment is a list, if only an empty one. To a revocation it is null.
    api.assign(client_->handle(), assigned ? none.get() : nullptr);
  }
}

bool GroupClient::is_cooperative() const {
  const char* protocol = rdkafka().rebalance_protocol(client_->handle());
  return protocol != nullptr && std::string_view(protocol) == "COOPERATIVE";
}

GroupClient::Committed GroupClient::committed(const std::set<PartitionKey>& partitions) {
  Committed found;
  if (partitions.empty()) return found;
  if (topics_.empty())
    std::ignore = client_->metadata(client_->topic(partitions.begin()->first).get());
  client_->persist("look up the offsets of group " + quote(group_), [&](int timeout) {
    const PartitionList list = new_list();
    for (const auto& [topic, id] : partitions) {
      rdkafka().topic_partition_list_add(list.get(), topic.c_str(), id);
    }
    const KafkaCode code = rdkafka().committed(client_->handle(), list.get(), timeout);
    for (const rd_kafka_topic_partition_t& entry : entries_of(*list)) {
      if (entry.offset < 0) continue;
      found.offsets[{entry.topic, entry.partition}] = {entry.offset};
      const std::string_view metadata(static_cast<const char*>(entry.metadata),
                                      entry.metadata_size);
      if (metadata.substr(0, metadata.find(' ')) != commit_signature) continue;
      found.by_bark.emplace(entry.topic, entry.partition);
      if (metadata == commit_signature) continue;
      found.notes[{entry.topic, entry.partition}] = metadata.substr(commit_signature.size() + 1);
    }
    return first_error(code, *list);
  });
  return found;
}

bool GroupClient::commit(const ClusterOffsets& offsets, const ClusterNotes& notes) {
  bool is_lost = false;
  bool was_stale = false;
  if (offsets.empty()) return true;
  client_->persist("commit for group " + quote(group_), [&](int /*timeout*/) {
    const PartitionList list = new_list();
    for (const auto& [key, offset] : offsets) {
      auto* entry = rdkafka().topic_partition_list_add(list.get(), key.first.c_str(), key.second);
      entry->offset = offset.value;
      const std::string metadata = commit_metadata(key, notes);
      entry->metadata = strdup(metadata.c_str());  // the list frees it
      entry->metadata_size = metadata.size();
    }
    // If only some partitions fail, only the callback is told.
    KafkaCode answer = RD_KAFKA_RESP_ERR_NO_ERROR;
    const KafkaCode code = rdkafka().commit_queue(
        client_->handle(), list.get(), nullptr,
        [](rd_kafka_t*, KafkaCode overall, rd_kafka_topic_partition_list_t* each, void* out) {
          *static_cast<KafkaCode*>(out) = each != nullptr ? first_error(overall, *each) : overall;
        },
        &answer);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) answer = code;
    // A cooperative member keeps its partitions through a rebalance, so it can commit afterwards.
    const bool crossed_rebalance =
        answer == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS ||
        (answer == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION && !std::exchange(was_stale, true));
    if (crossed_rebalance && is_cooperative() &&
        rdkafka().assignment_lost(client_->handle()) == 0) {
      return RD_KAFKA_RESP_ERR__WAIT_COORD;
    }
    is_lost = means_assignment_lost(answer);
    return is_lost ? RD_KAFKA_RESP_ERR_NO_ERROR : answer;
  });
  return !is_lost;
}

}  // namespace bark
