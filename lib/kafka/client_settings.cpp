#include "kafka/client_settings.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <optional>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/trim.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

constexpr std::string_view setting_blanks = " \t\r";
constexpr std::string_view jaas_setting = "sasl.jaas.config";

std::string without_java_escapes(std::string_view line) {
  std::string plain(line);
  boost::algorithm::replace_all(plain, "\\:", ":");
  boost::algorithm::replace_all(plain, "\\=", "=");
  return plain;
}

// The value of an option in `MODULE FLAG name="value" name='value';`.
std::optional<std::string_view> jaas_option(std::string_view entry, std::string_view name) {
  for (;;) {
    const std::size_t open = entry.find_first_of("\"'");
    if (open == std::string_view::npos) return std::nullopt;
    const std::size_t close = entry.find(entry[open], open + 1);
    if (close == std::string_view::npos) return std::nullopt;
    const std::string_view before = trimmed(entry.substr(0, open), " \t=");
    if (before.substr(before.find_last_of(setting_blanks) + 1) == name) {
      return entry.substr(open + 1, close - open - 1);
    }
    entry.remove_prefix(close + 1);
  }
}

void add_jaas_login(const ClientSetting& jaas, ClientSettings& settings) {
  const std::string_view entry = jaas.value;
  const std::string_view login = entry.substr(0, entry.find_first_of(setting_blanks));
  const std::optional<std::string_view> user = jaas_option(entry, "username");
  const std::optional<std::string_view> password = jaas_option(entry, "password");
  const bool is_known =
      login.ends_with(".PlainLoginModule") || login.ends_with(".ScramLoginModule");
  if (!is_known || !user || !password) {
    fail(ErrorKind::usage,
         "{}: {} must name PlainLoginModule or ScramLoginModule, with a username and a password in "
         "quotes; for another login, use librdkafka's sasl settings",
         jaas.origin, jaas_setting);
  }
  settings.push_back({"sasl.username", std::string(*user), jaas.origin});
  settings.push_back({"sasl.password", std::string(*password), jaas.origin});
}

}  // namespace

ClientSetting parse_client_setting(std::string_view text, std::string origin) {
  const std::size_t equals = text.find('=');
  const std::string_view name = trimmed(text.substr(0, equals), setting_blanks);
  if (equals == std::string_view::npos || name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._") != std::string_view::npos) {
    fail(ErrorKind::usage, "{}: write a setting as NAME=VALUE, as in security.protocol=ssl",
         origin);
  }
  return {std::string(name), std::string(text.substr(equals + 1)), std::move(origin)};
}

ClientSettings parse_settings_file(std::string_view text, std::string_view file) {
  if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  const std::vector<std::string_view> lines = split(text, '\n');
  ClientSettings settings;
  for (std::size_t at = 0; at < lines.size();) {
    const auto next_line = [&] {
      return without_java_escapes(trimmed(lines[at++], setting_blanks));
    };
    const std::string line = next_line();
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    ClientSetting setting = parse_client_setting(line, format("{}:{}", file, at));
    const bool is_jaas = setting.name == jaas_setting;
    while (is_jaas && setting.value.ends_with('\\') && at < lines.size()) {
      setting.value.pop_back();
      setting.value += next_line();
    }
    setting.value = std::string(trimmed(setting.value, setting_blanks));
    if (is_jaas) {
      add_jaas_login(setting, settings);
    } else {
      settings.push_back(std::move(setting));
    }
  }
  return settings;
}

}  // namespace bark
