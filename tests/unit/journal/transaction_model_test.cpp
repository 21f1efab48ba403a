// Random transactions beside maintenance, power cuts and lost caches, compared with a plain list.
#include <algorithm>

#include "fs/folder.hpp"
#include "support/checks.hpp"
#include "support/keyed_log.hpp"
#include "support/random.hpp"
#include "support/simulated_disk.hpp"

namespace bark {
namespace {

class TransactionModel {
 public:
  TransactionModel(Random& random, SimulatedDisk& disk) : random_(random), disk_(disk) {}

  void step() {
    const std::int64_t choice = random_.between(0, 19);
    if (choice < 3) return append(-1);
    if (choice < 9) return append(random_.between(1, 3));
    if (choice < 13) return end(random_.between(1, 3), random_.one_in(2));
    if (choice < 15) return compact();
    if (choice == 15) return erase();
    if (choice == 16) return trim_some();
    if (choice == 17) return disk_.cut_power(Loss::scrambled);
    const Path cache = choice == 18 ? paths_.aborted() : paths_.head();
    if (exists(cache)) replace_file(cache, "junk");
  }

  void check() {
    OwnedRecords expected;
    for (const Entry& entry : entries_) {
      if (entry.record.offset < last_stable()) expected.push_back(entry.record);
    }
    StoredLog log(paths_, ReadLevel::durable);
    REQUIRE(log.bounds().end == last_stable());
    REQUIRE(records_of(log, log.bounds()) == expected);
    const Offset from{random_.between(log.bounds().begin.value, log.bounds().end.value)};
    REQUIRE(log.count({from, log.bounds().end}).records ==
            std::ranges::count_if(expected, [&](const auto& each) { return each.offset >= from; }));
  }

 private:
  // A record that is committed, or else open.
  struct Entry {
    OwnedRecord record;
    std::int64_t open_for = -1;
  };

  [[nodiscard]] Offset last_stable() const { return std::min(end_, first_open_offset(open_)); }
  [[nodiscard]] std::string random_key() { return format("key{}", random_.between(0, 5)); }

  void append(std::int64_t producer) {
    OwnedRecords records(random_.between(1, 3));
    for (OwnedRecord& record : records) {
      // A batch of 32 KiB is copied whole by a rewrite, and a smaller one is packed again.
      const std::size_t padding = random_.one_in(10) ? 40 * kib : 100;
      record = {.key = random_key(), .value = format("{}", end_) + std::string(padding, '.')};
    }
    BatchOptions options;
    if (producer >= 0) options = {.producer = {producer, 0, 0}, .role = BatchRole::transactional};
    if (producer >= 0) open_.emplace(producer, end_);
    for (OwnedRecord& record : append_keyed(std::move(records), options)) {
      end_ = record.offset + 1;
      entries_.push_back({std::move(record), producer});
    }
  }

  void end(std::int64_t producer, bool commits) {
    Batch marker = make_marker(producer, 0, commits ? Outcome::commit : Outcome::abort, {});
    Appender appender(paths_, topic_.append_options());
    const bool was_open = open_.erase(producer) > 0;
    REQUIRE(appender.end_transaction(marker) == was_open);
    appender.sync();
    if (was_open) end_ = end_ + 1;
    if (!commits)
      std::erase_if(entries_, [&](const Entry& each) { return each.open_for == producer; });
    for (Entry& entry : entries_) {
      if (entry.open_for == producer) entry.open_for = -1;
    }
  }

  void compact() {
    compact_keyed(TombstoneFate::stays);
    std::map<std::string, Offset> newest;
    for (const Entry& entry : entries_) {
      if (entry.record.offset < last_stable()) newest[*entry.record.key] = entry.record.offset;
    }
    std::erase_if(entries_, [&](const Entry& entry) {
      return entry.record.offset < newest[*entry.record.key];
    });
  }

  void erase() {
    const std::string key = random_key();
    erase_keyed(key);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.record.key == key; });
    for (const Offset base : list_segment_bases(paths_.folder)) {
      REQUIRE(read_file(log_path(paths_.folder, base))->find(key) == std::string::npos);
    }
  }

  void trim_some() {
    const Offset start{random_.between(0, last_stable().value / 2)};
    trim(topic_, 0, start);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.record.offset < start; });
  }

  Random& random_;
  SimulatedDisk& disk_;
  Topic topic_ = make_topic("t", 1, {"segment.bytes=1k"});
  PartitionPaths paths_ = topic_.paths(0);
  std::vector<Entry> entries_;
  TransactionStarts open_;
  Offset end_;
};

}  // namespace

TEST_CASE("readers and counts get exactly the committed records, whatever maintenance has done") {
  Random random;
  for (int round = 0; round < 40; ++round) {
    SimulatedDisk disk(random.next());
    TransactionModel model(random, disk);
    for (int step = 0; step < 60; ++step) {
      CAPTURE(round);
      CAPTURE(step);
      model.step();
      model.check();
    }
  }
}

TEST_CASE("a partition takes 200 open transactions, and refuses the next") {
  const SimulatedDisk disk;
  const Topic topic = make_topic("t");
  const auto begin = [](std::int64_t producer) {
    append_keyed({{.value = "v"}},
                 {.producer = {producer, 0, 0}, .role = BatchRole::transactional});
  };
  for (std::int64_t producer = 0; producer < 200; ++producer) begin(producer);
  check_fails(ErrorKind::busy, "it has 200 open", [&] { begin(200); });
  begin(0);
  CHECK(load_head(topic.paths(0))->transactions->open.size() == 200);
}

TEST_CASE("a marker has Kafka's bytes") {
  const Batch marker = make_marker(7, 3, Outcome::commit, Timestamp{1000});
  CHECK(marker.bytes.size() == 78);
  CHECK(marker.view().attributes() == 0x30);
  CHECK(marker.view().producer().epoch == 3);
  CHECK(marker.view().producer().base_sequence == -1);
  using namespace std::string_view_literals;
  CHECK(marker.view().payload() == "\x20\0\0\0\x08\0\0\0\x01\x0c\0\0\0\0\0\0\0"sv);
}

}  // namespace bark
