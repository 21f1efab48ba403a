#include "base/units.hpp"

#include "base/limits.hpp"
#include "support/checks.hpp"

namespace bark {

TEST_CASE("a size is in powers of 1024, in any letter case") {
  CHECK(parse_size("4096") == 4096);
  CHECK(parse_size("64k") == 64 * kib);
  CHECK(parse_size("64KB") == 64 * kib);
  CHECK(parse_size("1.5GiB") == 1536 * mib);
  CHECK(parse_size("1.5 gib") == 1536 * mib);
  for (const char* text : {"", "k", "-1", "1x", "1kk", "1.2.3", "99999999999t", "1e3", "1k2"}) {
    check_fails(ErrorKind::usage, "is not a size", [&] { return parse_size(text); });
  }
}

TEST_CASE("a duration has units, and prints as it is typed") {
  CHECK(parse_duration("0").count() == 0);
  CHECK(parse_duration("1.5s").count() == 1500);
  CHECK(parse_duration("90s").count() == 90'000);
  for (const char* text : {"500ms", "15m", "1h30m", "7d", "1d2h3m4s5ms"}) {
    CHECK(format_duration(parse_duration(text)) == text);
  }
  for (const char* text : {"", "5", "s", "-1s", "1y", "1h30"}) {
    check_fails(ErrorKind::usage, "is not a duration", [&] { return parse_duration(text); });
  }
  check_fails(ErrorKind::usage, "100 years", [] { return parse_duration("999999999d"); });
}

TEST_CASE("sizes and counts print for people") {
  CHECK(format_size(1023) == "1023 B");
  CHECK(format_size(1536) == "1.5 KiB");
  CHECK(format_size(mib - 1) == "1.0 MiB");
  CHECK(format_count(1, "record") == "1 record");
  CHECK(format_count(2, "batch") == "2 batches");
}

}  // namespace bark
