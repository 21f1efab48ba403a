#include "base/time.hpp"
#include "fs/folder.hpp"
#include "support/checks.hpp"
#include "support/keyed_log.hpp"
#include "support/simulated_disk.hpp"

namespace bark {
namespace {

using namespace std::chrono_literals;

CompactionResult compact_with(const CompactionOptions& options) {
  return compact(open_topic("t"), 0, options, JobMode::apply);
}

OwnedRecord keyed_now(const std::string& key, std::optional<std::string> value = "v") {
  return {.timestamp = wall_time(), .key = key, .value = std::move(value)};
}

// Creates a topic that holds a=v and the tombstone of b, and has a valid clean marker.
void make_clean_topic() {
  make_topic("t");
  append_keyed({keyed_now("a"), keyed_now("a"), keyed_now("b"), keyed_now("b", std::nullopt)});
  REQUIRE(compact_with({.now = wall_time()}).removed == 2);
  REQUIRE(compact_with({.now = wall_time()}).passes == 0);
}

}  // namespace

TEST_CASE("a clean partition's tombstone is dropped at its delete horizon, or on request") {
  const SimulatedDisk disk;
  make_clean_topic();
  SUBCASE("in time") {
    CHECK(compact_with({.now = wall_time() + Duration(23h).count()}).passes == 0);
    CHECK(compact_with({.now = wall_time() + Duration(25h).count()}).removed_deletes == 1);
  }
  SUBCASE("on request") { CHECK(compact_keyed(TombstoneFate::goes).removed_deletes == 1); }
  CHECK(read_keyed().size() == 1);
  CHECK(compact_keyed(TombstoneFate::goes).passes == 0);
}

TEST_CASE("a partition is not clean after an append, or while the lag holds records back") {
  const SimulatedDisk disk;
  make_clean_topic();
  CHECK(compact_with({.now = wall_time(), .lag = 1h}).young == 2);
  append_keyed({keyed_now("a")});
  CHECK(compact_with({.now = wall_time(), .lag = 1h}).removed == 0);
  CHECK(compact_with({.now = wall_time()}).removed == 1);
}

TEST_CASE("a clean marker does not apply to other content at the same offsets") {
  const SimulatedDisk disk;
  const PartitionPaths paths = make_topic("t").paths(0);
  OwnedRecords records = append_keyed({keyed_now("a"), keyed_now("b")});
  Maintenance::begin(paths).roll();
  compact_with({.now = wall_time()});
  REQUIRE(compact_with({.now = wall_time()}).passes == 0);
  records[1].key = "a";
  File segment(log_path(paths.folder, {}), Access::update);
  const Timestamp written = segment.status().modified;
  segment.write_at({}, batch_of(records).bytes.view());
  segment.set_modified(written + 1);
  CHECK(compact_with({.now = wall_time()}).removed == 1);
}

TEST_CASE("a clean marker that is truncated or changed at any byte is ignored") {
  const SimulatedDisk disk;
  make_clean_topic();
  const Path path = simulated_path("/log/t-0/bark/compacted");
  const std::string marker = read_file(path).value_or("");
  REQUIRE(!marker.empty());
  for (std::size_t at = 0; at < marker.size(); ++at) {
    std::string changed = marker;
    changed[at] ^= 1;
    for (const std::string& bytes : {changed, marker.substr(0, at)}) {
      replace_file(path, bytes);
      CHECK(compact_with({.now = wall_time()}).passes == 1);
    }
  }
}

TEST_CASE("a clean partition's segments are merged once segment.bytes allows it") {
  const SimulatedDisk disk;
  make_topic("t", 1, {"segment.bytes=1k"});
  for (const char* key : {"a", "b", "c"}) append_keyed({keyed_now(key, std::string(700, 'v'))});
  CHECK(compact_with({.now = wall_time(), .segment_bytes = kib}).segments_after == 3);
  CHECK(compact_with({.now = wall_time()}).segments_after == 2);
}

}  // namespace bark
