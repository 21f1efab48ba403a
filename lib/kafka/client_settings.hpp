#pragma once

#include <string>
#include <string_view>
#include <vector>

// Parses a Kafka client's settings. Malformed text throws a usage error that never quotes the text,
// since it may be part of a secret.
namespace bark {

struct ClientSetting {
  std::string name;
  std::string value;
  std::string origin;  // for messages: an option, or "FILE:LINE"; empty for a built-in setting
};
using ClientSettings = std::vector<ClientSetting>;

// Parses NAME=VALUE. The value is not trimmed or unescaped.
[[nodiscard]] ClientSetting parse_client_setting(std::string_view text, std::string origin);

// Parses one setting on each line, and skips comments. Files for Kafka's Java client work too: `\:`
// and `\=` mean `:` and `=`, and a sasl.jaas.config for PLAIN or SCRAM, which may span several
// lines, becomes sasl.username and sasl.password.
[[nodiscard]] ClientSettings parse_settings_file(std::string_view text, std::string_view file);

}  // namespace bark
