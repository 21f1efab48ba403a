#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "kafka/client_settings.hpp"

namespace bark {

// How to reach a cluster. No message about it shows a setting's secret. `reporter` must outlive it
// and its copies.
class ClusterConfig {
 public:
  // `brokers` is HOST:PORT,... This and the two that add settings throw usage errors.
  ClusterConfig(std::string brokers, Reporter& reporter);

  // NAME=VALUE, for librdkafka. The last for a name counts. One that would undo a promise of ours
  // is refused.
  void add_setting(std::string_view assignment);
  // As parse_settings_file() reads it. Other clients may share the file, so a setting that
  // add_setting() refuses is left out with a warning.
  void add_file(const std::string& file);

  [[nodiscard]] const std::string& brokers() const { return brokers_; }
  // One for each broker, with no port and no brackets.
  [[nodiscard]] std::vector<std::string> hosts() const;
  // "kafka://HOST:PORT"
  [[nodiscard]] std::string name() const { return std::string(scheme) + brokers_; }
  [[nodiscard]] const ClientSettings& settings() const { return settings_; }
  [[nodiscard]] Reporter& reporter() const { return *reporter_; }

  // Makes text of librdkafka's or a broker's fit for a message.
  [[nodiscard]] std::string without_secrets(std::string text) const;

  static constexpr std::string_view scheme = "kafka://";

 private:
  void add(ClientSetting setting);
  void warn_ignored(const ClientSetting& setting, const Message& reason) const;

  std::string brokers_;
  ClientSettings settings_;
  Reporter* reporter_;
};

}  // namespace bark
