#include "support/actors.hpp"
#include "support/checks.hpp"
#include "support/sweep.hpp"

namespace bark {
namespace {

// With segments of 1 KiB, every third of these batches starts a new one.
constexpr Workload rolling{.batches = 4, .records = 2, .batches_per_sync = 2, .value_bytes = 170};

Scenario appending(std::string name, History& history, PartitionId partitions, Workload workload) {
  const Workload each_partition{.batches = partitions};
  return {.name = std::move(name),
          .set_up =
              [=, &history] {
                history = {};
                make_topic("t", partitions, {"segment.bytes=1k"});
                produce_values(history, "t", "first", each_partition);
              },
          .act = [=, &history] { produce_values(history, "t", "victim", workload); },
          .recover = [=, &history] { produce_values(history, "t", "next", each_partition); },
          .check = [&history] { check_topic(history, "t"); }};
}

}  // namespace

TEST_CASE("no fault in an append loses an acknowledged record or stops the next producer") {
  History history;
  sweep_faults(appending("append", history, 2, {.batches = 4, .records = 3, .batches_per_sync = 3}));
}

TEST_CASE("no fault in a roll loses an acknowledged record or stops the next producer") {
  History history;
  sweep_faults(appending("roll", history, 1, rolling));
}

}  // namespace bark
