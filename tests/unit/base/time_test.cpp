#include "base/time.hpp"

#include <cstdlib>

#include "support/checks.hpp"

namespace bark {

TEST_CASE("each form of a time means the instant that it should") {
  setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
  tzset();
  const Timestamp now = parse_time("2026-12-25T15:30:00Z", {});
  const auto utc = [&](const char* text) { return format_time(parse_time(text, now)); };
  CHECK(utc("2026-12-25") == "2026-12-25T05:00:00.000Z");
  CHECK(utc("2026-07-01 10:00") == "2026-07-01T14:00:00.000Z");
  CHECK(utc("2026-12-25T10:00:01.123456") == "2026-12-25T15:00:01.123Z");
  CHECK(utc("2026-12-25 10:00:00+05:30") == "2026-12-25T04:30:00.000Z");
  CHECK(utc("2026-12-25 10:00:00 -0100") == "2026-12-25T11:00:00.000Z");
  CHECK(utc("now") == "2026-12-25T15:30:00.000Z");
  CHECK(utc("today") == "2026-12-25T05:00:00.000Z");
  CHECK(utc("yesterday") == "2026-12-24T05:00:00.000Z");
  CHECK(utc("-3d") == "2026-12-22T15:30:00.000Z");
  CHECK(utc("1h30m ago") == "2026-12-25T14:00:00.000Z");
  for (const char* text :
       {"@1767225600.25", "@1767225600250", "@1767225600250000", "@1767225600250000000"}) {
    CHECK(utc(text) == "2026-01-01T00:00:00.250Z");
  }
}

TEST_CASE("an ambiguous or impossible time is refused with the accepted forms") {
  for (const char* text : {"", "03/04/2026", "2026-02-30", "2026-13-01", "2026-12-25 24:00", "@",
                           "@-5", "2026-12-25x", "1767225600", "3d", "2026-12-25 10"}) {
    check_fails(Fault::usage, "write it like 2026-12-25", [&] { return parse_time(text, {}); });
  }
}

}  // namespace bark
