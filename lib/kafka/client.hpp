#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "kafka/cluster_config.hpp"
#include "kafka/rdkafka.hpp"

namespace bark {

// Owns one librdkafka producer or consumer. It retries requests, and remembers connection errors so
// that a failure can name its cause. Use from one thread.
class Client {
 public:
  struct Role {
    rd_kafka_type_t type = RD_KAFKA_CONSUMER;
    // The user's settings override these. A default that this librdkafka lacks is skipped.
    ClientSettings defaults;
    ClientSettings required;  // these override the user's
    std::function<void(const rd_kafka_message_t&)> on_delivery;
  };

  // Does not wait for a connection.
  Client(ClusterConfig config, Role role);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() = default;

  [[nodiscard]] rd_kafka_t* handle() const { return handle_.get(); }
  [[nodiscard]] const ClusterConfig& config() const { return config_; }
  [[nodiscard]] const Context& context() const { return config().context(); }
  [[nodiscard]] Owned<rd_kafka_topic_t> topic(const std::string& name) const;
  // The effective value of a numeric setting.
  [[nodiscard]] std::int64_t number(const char* setting) const;
  // How long a cluster that has answered before may stay silent.
  [[nodiscard]] Duration request_timeout() const { return Duration(number("socket.timeout.ms")); }

  // Runs librdkafka's callbacks. Throws if the cluster has refused the login.
  void poll(Duration wait = {});

  // Calls `attempt` with a time-out in milliseconds, and retries retriable errors until a deadline.
  // The error that it throws starts with "cannot TASK".
  void persist(std::string_view task, const std::function<KafkaCode(int)>& attempt);

  // A null `topic` asks for all topics.
  [[nodiscard]] Owned<const rd_kafka_metadata_t> metadata(rd_kafka_topic_t* topic);

  // "cannot TASK on CLUSTER: WHY". `detail` replaces the standard text for `code`.
  [[nodiscard]] Error failure(std::string_view task, KafkaCode code,
                              const char* detail = nullptr) const;

 private:
  enum class IfUnknown { fail, skip };

  void apply(rd_kafka_conf_t& conf, const ClientSettings& settings,
             IfUnknown if_unknown = IfUnknown::fail) const;
  void on_error(KafkaCode code, const char* reason);
  [[nodiscard]] bool has_tried_every_address();
  [[nodiscard]] Error unreachable(std::optional<Duration> waited) const;

  ClusterConfig config_;
  Role role_;
  bool has_answered_ = false;
  bool all_down_ = false;
  bool login_refused_ = false;
  std::string last_error_;                // of a connection
  std::set<std::string> first_failures_;  // connection errors before the first response
  std::optional<std::size_t> addresses_;  // how many the brokers' names resolve to
  Owned<rd_kafka_t> handle_;              // last, so that its threads end first
};

// Whether the error is transient, as when a broker restarts or a leader moves.
[[nodiscard]] bool is_transient(KafkaCode code);
[[nodiscard]] bool is_missing_topic(KafkaCode code);
// Throws the error, as ErrorCode::topic_refused if the code concerns only one topic.
[[noreturn]] void throw_for(KafkaCode code, const Error& error);

}  // namespace bark
