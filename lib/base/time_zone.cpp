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
  int seconds_east = 0;
};

constexpr int zone_hour = 3600;
// RFC 2822's names, and other common ones. IST is left out: India, Ireland and Israel all use it.
constexpr auto named_zones = std::to_array<ZoneOffset>({{"Z", 0},
                                                        {"z", 0},
                                                        {"UT", 0},
                                                        {"UTC", 0},
                                                        {"GMT", 0},
                                                        {"EST", -5 * zone_hour},
                                                        {"EDT", -4 * zone_hour},
                                                        {"CST", -6 * zone_hour},
                                                        {"CDT", -5 * zone_hour},
                                                        {"MST", -7 * zone_hour},
                                                        {"MDT", -6 * zone_hour},
                                                        {"PST", -8 * zone_hour},
                                                        {"PDT", -7 * zone_hour},
                                                        {"AKST", -9 * zone_hour},
                                                        {"AKDT", -8 * zone_hour},
                                                        {"HST", -10 * zone_hour},
                                                        {"WET", 0},
                                                        {"WEST", zone_hour},
                                                        {"BST", zone_hour},
                                                        {"CET", zone_hour},
                                                        {"CEST", 2 * zone_hour},
                                                        {"EET", 2 * zone_hour},
                                                        {"EEST", 3 * zone_hour},
                                                        {"SAST", 2 * zone_hour},
                                                        {"MSK", 3 * zone_hour},
                                                        {"HKT", 8 * zone_hour},
                                                        {"JST", 9 * zone_hour},
                                                        {"KST", 9 * zone_hour},
                                                        {"AWST", 8 * zone_hour},
                                                        {"AEST", 10 * zone_hour},
                                                        {"AEDT", 11 * zone_hour},
                                                        {"NZST", 12 * zone_hour},
                                                        {"NZDT", 13 * zone_hour}});

ZoneOffset local_zone_at(sys_seconds instant) {
  const std::time_t seconds = instant.time_since_epoch().count();
  std::tm fields{};
  if (localtime_r(&seconds, &fields) == nullptr) return {};
  return {fields.tm_zone, static_cast<int>(fields.tm_gmtoff)};
}

sys_seconds instant_in(ZoneOffset zone, local_seconds time) {
  return sys_seconds(time.time_since_epoch() - std::chrono::seconds(zone.seconds_east));
}

// What $TZ is a day before and a day after. They differ only around a change of the clocks.
std::array<ZoneOffset, 2> local_zones_around(local_seconds time) {
  const sys_seconds near(time.time_since_epoch());
  return {local_zone_at(near - std::chrono::days(1)), local_zone_at(near + std::chrono::days(1))};
}

}  // namespace

local_seconds to_local(sys_seconds instant) {
  return local_seconds(instant.time_since_epoch() +
                       std::chrono::seconds(local_zone_at(instant).seconds_east));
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
  if (is_common && common->seconds_east == 0) return instant_in(*common, time);
  for (const ZoneOffset& zone : local_zones_around(time)) {
    if (zone.name == name) return instant_in(zone, time);
  }
  return is_common ? std::optional(instant_in(*common, time)) : std::nullopt;
}

std::optional<std::string> unknown_zone_warning() {
  const char* const variable = std::getenv("TZ");
  std::string_view zone = variable == nullptr ? "" : variable;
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
