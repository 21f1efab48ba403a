#include "base/time_zone.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include "base/format.hpp"
#include "base/quote.hpp"
#include "base/regex.hpp"

namespace bark {
namespace {

using std::chrono::local_seconds;
using std::chrono::sys_seconds;

struct ZoneOffset {
  std::string_view name;
  std::chrono::seconds east{};
};

using namespace std::chrono_literals;

// These are RFC 2822's names and other common ones. IST is left out, because India, Ireland and
// Israel all use it.
constexpr auto named_zones = std::to_array<ZoneOffset>({
    {"Z", 0h},     {"z", 0h},     {"UT", 0h},    {"UTC", 0h},   {"GMT", 0h},  {"EST", -5h},
    {"EDT", -4h},  {"CST", -6h},  {"CDT", -5h},  {"MST", -7h},  {"MDT", -6h}, {"PST", -8h},
    {"PDT", -7h},  {"AKST", -9h}, {"AKDT", -8h}, {"HST", -10h}, {"WET", 0h},  {"WEST", 1h},
    {"BST", 1h},   {"CET", 1h},   {"CEST", 2h},  {"EET", 2h},   {"EEST", 3h}, {"SAST", 2h},
    {"MSK", 3h},   {"HKT", 8h},   {"JST", 9h},   {"KST", 9h},   {"AWST", 8h}, {"AEST", 10h},
    {"AEDT", 11h}, {"NZST", 12h}, {"NZDT", 13h},
});

ZoneOffset local_zone_at(sys_seconds instant) {
  const std::time_t seconds = instant.time_since_epoch().count();
  std::tm fields{};
  if (localtime_r(&seconds, &fields) == nullptr) return {};
  return {fields.tm_zone, std::chrono::seconds(fields.tm_gmtoff)};
}

sys_seconds instant_in(ZoneOffset zone, local_seconds time) {
  return sys_seconds(time.time_since_epoch() - zone.east);
}

// Returns the offsets of $TZ a day before and a day after. They differ only around a clock change.
std::array<ZoneOffset, 2> local_zones_around(local_seconds time) {
  const sys_seconds near(time.time_since_epoch());
  return {local_zone_at(near - std::chrono::days(1)), local_zone_at(near + std::chrono::days(1))};
}

}  // namespace

local_seconds to_local(sys_seconds instant) {
  return local_seconds(instant.time_since_epoch() + local_zone_at(instant).east);
}

// mktime() is not used: its choice in the repeated hour depends on its earlier calls.
sys_seconds from_local(local_seconds time) {
  const auto [before, after] = local_zones_around(time);
  const sys_seconds first = instant_in(before, time);
  const sys_seconds second = instant_in(after, time);
  return first == second || to_local(first) == time || to_local(second) != time ? first : second;
}

std::optional<sys_seconds> from_named_zone(local_seconds time, std::string_view name) {
  const auto* const common = std::ranges::find(named_zones, name, &ZoneOffset::name);
  const bool is_common = common != named_zones.end();
  if (is_common && common->east == 0h) return instant_in(*common, time);
  for (const ZoneOffset& zone : local_zones_around(time)) {
    if (zone.name == name) return instant_in(zone, time);
  }
  return is_common ? std::optional(instant_in(*common, time)) : std::nullopt;
}

std::optional<std::string> unknown_zone_warning() {
  const char* const variable = std::getenv("TZ");
  if (variable == nullptr) return std::nullopt;
  std::string_view zone = variable;
  if (zone.starts_with(':')) zone.remove_prefix(1);
  if (zone.empty() || zone == "UTC" || zone == "GMT") return std::nullopt;
  const char* folder = std::getenv("TZDIR");
  if (folder == nullptr || *folder == '\0') folder = "/usr/share/zoneinfo";
  const std::string path = zone[0] == '/' ? std::string(zone) : format("{}/{}", folder, zone);
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) return std::nullopt;
  if (Regex("^([A-Za-z]{3,}|<[-+0-9A-Za-z]{3,}>)[-+]?[0-9]").occurs_in(zone)) return std::nullopt;
  return format(
      "TZ is {}, which is not a known time zone, so local times are read as UTC; set it to a name "
      "in {}, such as America/New_York",
      quote(variable), folder);
}

}  // namespace bark
