#include "topic/settings.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/suggest.hpp"
#include "base/units.hpp"
#include "os/path.hpp"

namespace bark {
namespace {

constexpr std::int64_t any_size = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t any_age = std::int64_t{1} << 60;  // can be added to a time

constexpr std::array<SettingSpec, 14> specs{{
    {"cleanup.policy", SettingKind::policy, ""},
    {"retention.ms", SettingKind::duration, "-1", -1, any_age},
    {"retention.bytes", SettingKind::size, "-1", -1, any_size},
    {"segment.bytes", SettingKind::size, "1073741824", kib, max_segment_bytes},
    {"segment.ms", SettingKind::duration, "604800000", 1, any_age},
    {"compression.type", SettingKind::codec, "none"},
    {"max.message.bytes", SettingKind::size, "67108864", 1, max_record_bytes},
    {"delete.retention.ms", SettingKind::duration, "86400000", 0, any_age},
    {"min.compaction.lag.ms", SettingKind::duration, "0", 0, any_age},
    {"message.timestamp.type", SettingKind::timestamp_type, "CreateTime"},
    {"local.retention.ms", SettingKind::duration, "", -1, any_age},
    {"local.retention.bytes", SettingKind::size, "", -1, any_size},
    {"archive.dir", SettingKind::path, ""},
    {"mirror.source", SettingKind::text, ""},
}};

const SettingSpec& spec_of(std::string_view name) {
  const auto* spec = std::ranges::find(specs, name, &SettingSpec::name);
  if (spec != specs.end()) return *spec;
  const std::string nearest = did_you_mean(name, setting_names());
  fail(Fault::usage, "no setting {}{}", quote(name),
       nearest.empty() ? "; 'bark topic config TOPIC' lists them" : nearest);
}

std::string spell_amount(const SettingSpec& spec, std::int64_t amount) {
  if (amount < 0) return "unlimited";
  return spec.kind == SettingKind::size ? format_size(amount) : format_duration(Duration(amount));
}

std::string stored_amount(const SettingSpec& spec, std::string_view text) {
  std::optional<std::int64_t> amount = text == "unlimited" ? -1 : to_integer(text);
  if (!amount) {
    amount = spec.kind == SettingKind::size ? parse_size(text) : parse_duration(text).count();
  }
  if (*amount < spec.least) {
    fail(Fault::usage, "{} is under the least, {}", quote(text),
         spec.least < 0 ? "-1 for unlimited" : spell_amount(spec, spec.least));
  }
  if (*amount > spec.most) {
    fail(Fault::usage, "{} is over the most, {} ({})", quote(text), spec.most,
         spell_amount(spec, spec.most));
  }
  return std::to_string(*amount);
}

std::string stored_form(const SettingSpec& spec, std::string_view text) {
  if (!is_utf8(text)) fail(Fault::usage, "{} is not UTF-8", quote(text));
  switch (spec.kind) {
    case SettingKind::size:
    case SettingKind::duration:
      return stored_amount(spec, text);
    case SettingKind::policy:
      if (text == "delete,compact") return "compact,delete";
      if (text == "delete" || text == "compact" || text == "compact,delete") break;
      fail(Fault::usage, "{} is not a policy; use delete, compact or compact,delete", quote(text));
    case SettingKind::codec:
      if (text == "uncompressed" || text == "producer") return "none";  // Kafka's words
      return std::string(name_of(parse_codec(text)));
    case SettingKind::timestamp_type:
      if (text == "CreateTime" || text == "LogAppendTime") break;
      fail(Fault::usage, "{} is neither CreateTime nor LogAppendTime", quote(text));
    case SettingKind::path:
      if (text.starts_with('~'))
        fail(Fault::usage, "the shell has left the ~ in {}; write $HOME", quote(text));
      return Path(std::string(text)).absolute().native();
    case SettingKind::text:
      break;
  }
  return std::string(text);
}

}  // namespace

std::span<const SettingSpec> setting_specs() { return specs; }

std::vector<std::string> setting_names() {
  std::vector<std::string> names;
  names.reserve(specs.size());
  for (const SettingSpec& spec : specs) names.emplace_back(spec.name);
  return names;
}

void Settings::assign(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const SettingSpec& spec = spec_of(assignment.substr(0, equals));
  if (equals == std::string_view::npos) {
    fail(Fault::usage, "{0} needs a value; write {0}=VALUE, or {0}= for the default", spec.name);
  }
  const std::string_view text = assignment.substr(equals + 1);
  try {
    if (text.empty() || (text == "unset" && spec.fallback.empty())) {
      values_.erase(std::string(spec.name));
    } else {
      values_.insert_or_assign(std::string(spec.name), stored_form(spec, text));
    }
  } catch (const Error& error) {
    fail(error.fault(), "{}: {}", spec.name, error.what());
  }
}

void Settings::check() const {
  if (compacts() && !archive_dir().empty()) {
    fail(Fault::usage,
         "a topic is archived or compacted, not both; leave out archive.dir or change "
         "cleanup.policy");
  }
}

std::string_view Settings::get(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? found->second : spec_of(name).fallback;
}

std::string Settings::spelled_out(std::string_view name) const {
  const SettingSpec& spec = spec_of(name);
  if (get(name).empty()) return "unset";
  if (spec.kind == SettingKind::size || spec.kind == SettingKind::duration) {
    return spell_amount(spec, size(name));
  }
  return std::string(get(name));
}

std::int64_t Settings::size(std::string_view name) const {
  if (get(name).empty()) return -1;
  if (const std::optional<std::int64_t> amount = to_integer(get(name))) return *amount;
  fail(Fault::damaged, "the topic's {} is {}, which is not a number", name, quote(get(name)));
}

std::optional<std::int64_t> Settings::size_limit(std::string_view name) const {
  const std::int64_t amount = size(name);
  return amount < 0 ? std::nullopt : std::optional(amount);
}

std::optional<Duration> Settings::age_limit(std::string_view name) const {
  const Duration age = duration(name);
  return age < Duration::zero() ? std::nullopt : std::optional(age);
}

TimestampType Settings::timestamp_type() const {
  return get("message.timestamp.type") == "LogAppendTime" ? TimestampType::log_append
                                                          : TimestampType::create;
}

}  // namespace bark
