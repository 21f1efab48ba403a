#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fs/context.hpp"
#include "kafka/client_settings.hpp"

namespace bark {

// A cluster's brokers and client settings. Invalid ones throw a usage error, and no message shows
// a secret. `context` must outlive the config and its copies.
class ClusterConfig {
 public:
  // `brokers` is HOST:PORT,...
  ClusterConfig(std::string brokers, const Context& context);

  // Adds NAME=VALUE for librdkafka, overriding an earlier value. It refuses a setting that would
  // break a delivery guarantee.
  void add_setting(std::string_view assignment);
  // Adds the settings in `text`, the content of `file`. Other clients may share that file, so a
  // setting that add_setting() would refuse is skipped with a warning.
  void add_file(std::string_view text, std::string_view file);

  [[nodiscard]] const std::string& brokers() const { return brokers_; }
  // Each broker's host, without its port or IPv6 brackets.
  [[nodiscard]] std::vector<std::string> hosts() const;
  // "kafka://HOST:PORT"
  [[nodiscard]] std::string name() const { return std::string(scheme) + brokers_; }
  [[nodiscard]] const ClientSettings& settings() const { return settings_; }
  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] Reporter& reporter() const { return context_->reporter; }

  // Masks secrets and escapes control characters in text from librdkafka or a broker.
  [[nodiscard]] std::string without_secrets(std::string text) const;

  static constexpr std::string_view scheme = "kafka://";

 private:
  void add(ClientSetting setting);
  void warn_ignored(const ClientSetting& setting, const Message& reason) const;

  std::string brokers_;
  ClientSettings settings_;
  const Context* context_;
};

}  // namespace bark
