#include "segment/batch_scanner.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/units.hpp"
#include "fs/folder.hpp"
#include "segment/names.hpp"
#include "support/checks.hpp"
#include "support/sample_records.hpp"
#include "support/scratch.hpp"

namespace bark {
namespace {

struct ThreeBatches {
  std::string bytes;
  std::vector<std::size_t> ends;

  ThreeBatches() {
    for (const char* value : {"red", "green", "blue"}) {
      Batch batch = batch_of({{.value = value}});
      batch.set_base_offset({std::ssize(ends)});
      bytes += batch.bytes.view();
      ends.push_back(bytes.size());
    }
  }
  [[nodiscard]] std::int64_t whole_within(std::size_t size) const {
    return std::ranges::upper_bound(ends, size) - ends.begin();
  }
};

std::pair<std::int64_t, ScanEnd> scan_bytes(const ScratchFolder& scratch, std::string_view bytes) {
  File file(scratch.path() / "segment", Access::overwrite);
  file.write_at({}, bytes);
  BatchScanner scanner(file, {}, {});
  std::int64_t batches = 0;
  while (scanner.next()) ++batches;
  return {batches, scanner.end()};
}

}  // namespace

TEST_CASE("a segment cut at any byte gives its whole batches, and says whether it ends in one") {
  const ScratchFolder scratch;
  const ThreeBatches sample;
  for (std::size_t size = 0; size <= sample.bytes.size(); ++size) {
    CAPTURE(size);
    const auto [batches, end] = scan_bytes(scratch, sample.bytes.substr(0, size));
    const bool at_boundary = size == 0 || std::ranges::binary_search(sample.ends, size);
    CHECK(batches == sample.whole_within(size));
    CHECK(end == (at_boundary ? ScanEnd::clean : ScanEnd::partial));
  }
}

TEST_CASE("any flipped bit stops the scan at its batch") {
  const ScratchFolder scratch;
  const ThreeBatches sample;
  for (std::size_t bit = 0; bit < sample.bytes.size() * 8; ++bit) {
    CAPTURE(bit);
    std::string bytes = sample.bytes;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
    const auto [batches, end] = scan_bytes(scratch, bytes);
    CHECK(batches == sample.whole_within(bit / 8));
    CHECK(end != ScanEnd::clean);
  }
}

TEST_CASE("a scan that stopped in an unfinished append goes on once it is finished") {
  const ScratchFolder scratch;
  const ThreeBatches sample;
  File file(scratch.path() / "segment", Access::create);
  file.write_at({}, std::string(70, '\xff'));
  BatchScanner scanner(file, {}, {});
  CHECK_FALSE(scanner.next().has_value());
  file.write_at({}, sample.bytes);
  CHECK(scanner.next().has_value());
}

TEST_CASE("the scanner reads every batch that a real broker wrote, in every codec") {
  const ScratchFolder scratch;
  const Path sample = unpack_kafka_sample(scratch);
  std::set<Codec> codecs;
  for (const std::string topic : {"codecs", "odd"}) {
    const Path folder = sample / "data" / (topic + "-0");
    std::vector<OwnedRecord> records;
    for (const Offset base : list_segment_bases(folder)) {
      const File file(log_path(folder, base), Access::read);
      BatchScanner scanner(file, {}, base, OffsetRule::ascending);
      while (const std::optional<BatchView> batch = scanner.next()) {
        codecs.insert(batch->codec());
        for (const OwnedRecord& record : records_of(*batch)) records.push_back(record);
      }
      CHECK(scanner.end() == ScanEnd::clean);
    }
    const std::string expected =
        File(sample / "expected" / (topic + ".jsonl"), Access::read).read_all();
    const std::vector<std::string_view> lines = split(expected, '\n');
    REQUIRE(records.size() == lines.size() - 1);
    for (std::size_t index = 0; index < records.size(); ++index) {
      const nlohmann::json envelope = nlohmann::json::parse(lines[index]);
      const OwnedRecord& record = records[index];
      CHECK(record.offset.value == envelope["offset"].get<std::int64_t>());
      CHECK(record.timestamp.value == envelope["ts"].get<std::int64_t>());
      if (envelope.contains("payload_encoding")) continue;
      CHECK((envelope["payload"] == (record.value ? nlohmann::json(*record.value) : nullptr)));
    }
  }
  CHECK(codecs.size() == codec_names.size());
}

}  // namespace bark
