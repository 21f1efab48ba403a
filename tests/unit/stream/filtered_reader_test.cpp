#include "stream/filtered_reader.hpp"

#include "partition/appender.hpp"
#include "partition/create.hpp"
#include "partition/stored_log.hpp"
#include "stream/rewind.hpp"
#include "support/checks.hpp"
#include "support/random.hpp"
#include "support/sample_records.hpp"
#include "support/scratch.hpp"

namespace bark {
namespace {

struct SearchedLog {
  ScratchFolder scratch;
  PartitionPaths paths{scratch.path() / "t-0", "t", "id", 0, [] { return true; }};
  std::vector<Offset> needles;

  explicit SearchedLog(Random& random) {
    create_partition(paths);
    Appender appender(paths, {.segment_bytes = 16 * kib});
    for (Offset offset; offset.value < 3000;) {
      std::vector<OwnedRecord> records(random.between(1, 40));
      for (OwnedRecord& record : records) {
        record.value = random.one_in(20) ? "a needle" : "only some hay";
        if (record.value == "a needle") needles.push_back(offset);
        offset = offset + 1;
      }
      Batch batch = batch_of(records);
      append_batch(appender, batch);
    }
  }
};

ReadRules needle_rules(std::int64_t background_slice) {
  return {.filter = Filter({.greps = {"needle"}}), .background_slice = background_slice};
}

void read_offsets(PartitionLog& log, const ReadRules& rules, std::vector<Offset>& offsets) {
  FilteredReader reader(log, rules, log.bounds());
  for (Records records = reader.next(); !records.empty(); records = reader.next()) {
    for (const Record& record : records) offsets.push_back(record.offset);
  }
}

}  // namespace

TEST_CASE("a search finds the same records in the same order, with any size of background slice") {
  Random random;
  SearchedLog searched(random);
  StoredLog log(searched.paths, ReadLevel::written);
  for (const std::int64_t slice : {0, 7, 100, 1400}) {
    CAPTURE(slice);
    std::vector<Offset> found;
    read_offsets(log, needle_rules(slice), found);
    CHECK((found == searched.needles));
    CHECK(rewind(log, 30, needle_rules(slice)).offset == searched.needles.end()[-30]);
  }
}

TEST_CASE("a background search returns all matches before damage, and then reports the damage") {
  Random random;
  SearchedLog searched(random);
  const Offset damaged = list_segment_bases(searched.paths.folder).at(2);
  File(log_path(searched.paths.folder, damaged), Access::update).write_at({30}, "noise");
  std::erase_if(searched.needles, [&](Offset offset) { return offset >= damaged; });
  StoredLog log(searched.paths, ReadLevel::written);
  for (const std::int64_t slice : {50, 110, 300, 1000}) {
    CAPTURE(slice);
    std::vector<Offset> found;
    check_fails(ErrorKind::damaged, "fails its CRC",
                [&] { read_offsets(log, needle_rules(slice), found); });
    CHECK((found == searched.needles));
  }
}

}  // namespace bark
