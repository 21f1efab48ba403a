#pragma once

#include <string>
#include <string_view>
#include <vector>

// Parses the settings of a Kafka client. Text that is not well formed throws a usage error, which
// never shows the text: it may be a piece of a secret.
namespace bark {

struct ClientSetting {
  std::string name;
  std::string value;
  std::string origin;  // for messages: an option, or "FILE:LINE"; empty for one of our own
};
using ClientSettings = std::vector<ClientSetting>;

// NAME=VALUE, with the value as it is.
[[nodiscard]] ClientSetting parse_client_setting(std::string_view text, std::string origin);

// One setting to a line, and comments. The file may be written for Kafka's Java client: `\:` and
// `\=` stand for `:` and `=`, and a sasl.jaas.config for PLAIN or SCRAM, which may continue over
// several lines, becomes sasl.username and sasl.password.
[[nodiscard]] ClientSettings parse_settings_file(std::string_view text, std::string_view file);

}  // namespace bark
