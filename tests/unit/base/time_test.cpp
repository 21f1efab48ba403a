#include "base/time.hpp"

#include <cstdlib>

#include "support/checks.hpp"

namespace bark {

TEST_CASE("each form of a time parses to the right instant") {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the test has one thread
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
    check_fails(ErrorKind::usage, "write it like 2026-12-25", [&] { return parse_time(text, {}); });
  }
}

TEST_CASE("the dates that other programs write are read with no format given") {
  setenv("TZ", "UTC0", 1);  // NOLINT(concurrency-mt-unsafe): the test has one thread
  tzset();
  const Timestamp now = parse_time("2024-12-25T15:30:00Z", {});
  for (const std::string text : {"2024-03-05t10:20:30z",
                                 "20240305T102030Z",
                                 "20240305T112030+0100",
                                 "20240305102030",
                                 "2024-03-05T11:20:30+01:00[Europe/Paris]",
                                 "2024-03-05 11:20:30 +0100 CET",
                                 "2024-03-05 13:20:30.000000001 +0300 +03 m=+0.012",
                                 "2024/03/05 10:20:30",
                                 "05/Mar/2024:11:20:30 +0100",
                                 "[05/Mar/2024:11:20:30 +0100]",
                                 "Tue, 05 Mar 2024 10:20:30 GMT",
                                 "Tue, 5 Mar 2024 11:20:30 +0100 (CET)",
                                 "5 Mar 2024 05:20:30 EST",
                                 "Tue Mar  5 10:20:30 UTC 2024",
                                 "Tue Mar  5 11:20:30 CET 2024",
                                 "Tue Mar  5 13:20:30 +03 2024",
                                 "Tue Mar  5 10:20:30 2024",
                                 "Tue Mar  5 07:20:30 PM JST 2024",
                                 "Tue 05 Mar 2024 02:20:30 AM PST",
                                 "Tue  5 Mar 10:20:30 GMT 2024",
                                 "Mar  5 10:20:30"}) {
    CHECK_MESSAGE(to_time(text, now) == Timestamp{1709634030000}, text);
  }
  CHECK(format_time(parse_time("20240305", now)) == "2024-03-05T00:00:00.000Z");
  CHECK(format_time(parse_time("Dec 31 00:00:00", now)) == "2023-12-31T00:00:00.000Z");
  CHECK(format_time(parse_time("Dec 25 15:31:00", now)) == "2024-12-25T15:31:00.000Z");
  CHECK(format_time(parse_time("Feb 29 00:00:00", parse_time("2027-01-01", now))) ==
        "2024-02-29T00:00:00.000Z");
  for (const std::string text :
       {"03-04-26", "03/04/26 10:20:30", "5 Mar 24 10:20:30 GMT", "2024035", "20241301",
        "Tue Mar  5 10:20:30 IST 2024", "2024-03-05 10:20:30 PM", "2024-03-05 10:20:30 +2500",
        "2024-03-05 10:20:30.", "2024-03-05 10:20:61", "2024-03-05 10:20:30 +0100 and more"}) {
    CHECK_MESSAGE(!to_time(text, now), text);
  }
}

TEST_CASE("a local time near a change of the clocks does not depend on earlier ones") {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the test has one thread
  setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
  tzset();
  const auto utc = [](const char* text) { return format_time(parse_time(text, {})); };
  for (const char* earlier : {"2024-07-01", "2024-12-01"}) {
    static_cast<void>(utc(earlier));
    CHECK(utc("2024-11-03 01:30") == "2024-11-03T05:30:00.000Z");
    CHECK(utc("2024-11-03 02:00") == "2024-11-03T07:00:00.000Z");
    CHECK(utc("2024-03-10 02:30") == "2024-03-10T07:30:00.000Z");
    CHECK(utc("2024-03-10 03:00") == "2024-03-10T07:00:00.000Z");
  }
  CHECK(utc("Sun Nov  3 01:30:00 EST 2024") == "2024-11-03T06:30:00.000Z");
  setenv("TZ", "CST-8", 1);  // NOLINT(concurrency-mt-unsafe): the test has one thread
  tzset();
  CHECK(utc("Tue Mar  5 18:20:30 CST 2024") == "2024-03-05T10:20:30.000Z");
}

}  // namespace bark
