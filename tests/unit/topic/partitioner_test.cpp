#include "append/partitioner.hpp"

#include "support/checks.hpp"

namespace bark {

TEST_CASE("murmur2 gives what Kafka's own tests expect") {
  const auto hash = [](std::string_view key) { return static_cast<std::int32_t>(murmur2(key)); };
  CHECK(hash("21") == -973932308);
  CHECK(hash("foobar") == -790332482);
  CHECK(hash("a-little-bit-long-string") == -985981536);
  CHECK(hash("a-little-bit-longer-string") == -1486304829);
  CHECK(hash("abc") == 479470107);
  CHECK(hash("") == 275646681);
}

TEST_CASE("records with no key are partitioned round-robin") {
  Partitioner partitioner;
  const PartitionId first = partitioner.choose(std::nullopt, 5);
  for (PartitionId step = 1; step < 12; ++step) {
    CHECK(partitioner.choose(std::nullopt, 5) == (first + step) % 5);
  }
}

}  // namespace bark
