// Any bytes as each small file of a broker, as a record of __consumer_offsets, and as a seal. The
// first byte says which. Each is read or refused as damaged, and an index never changes what the
// log beside it holds.
#include <cstdint>
#include <cstdlib>

#include "audit/seal.hpp"
#include "audit/verify_broker.hpp"
#include "base/wire.hpp"
#include "codec/crc32c.hpp"
#include "foreign/broker_log.hpp"
#include "foreign/committed_offsets.hpp"
#include "foreign/indexes.hpp"
#include "fs/folder.hpp"
#include "record/batch_builder.hpp"
#include "support/scratch.hpp"
#include "support/simulated_disk.hpp"

namespace bark {
namespace {

constexpr std::int64_t fuzzed_batches = 4;  // of one record, whose time is its offset

// A partition of a broker that was killed.
class FuzzedBroker {
 public:
  FuzzedBroker() { make_folders_durably(root_ / "t-0"); }

  void put(const std::string& file, std::string_view bytes) const {
    replace_file(root_ / file, bytes);
  }
  void put_segment_file(std::string_view suffix, std::string_view bytes) const {
    put("t-0/" + std::string(20, '0') + std::string(suffix), bytes);
  }
  void put_log(Record record) const {
    std::string log;
    for (std::int64_t offset = 0; offset < fuzzed_batches; ++offset) {
      BatchBuilder builder;
      record.timestamp = {offset};
      builder.add(record);
      Batch batch = builder.finish({});
      batch.set_base_offset({offset});
      log += batch.bytes.view();
    }
    put_segment_file(".log", log);
  }

  [[nodiscard]] BrokerPartitionPaths paths() {
    return {"t", 0, BrokerFolder(root_ / "t-0"), std::make_shared<BrokerRoot>(root_)};
  }
  [[nodiscard]] BrokerLog open() { return {paths(), ReadLevel::written, &reporter_}; }
  void verify() { static_cast<void>(verify_broker_partition(paths())); }

 private:
  SimulatedDisk disk_;
  RecordingReporter reporter_;
  Path root_ = simulated_path("/kafka");
};

void try_index(std::string_view suffix, std::string_view bytes) {
  FuzzedBroker broker;
  broker.put_log({.value = "v"});
  broker.put_segment_file(suffix, bytes);
  BrokerLog log = broker.open();
  if (log.bounds() != OffsetRange{{0}, {fuzzed_batches}}) std::abort();
  for (std::int64_t at = 0; at < fuzzed_batches; ++at) {
    if (log.count({{at}, {fuzzed_batches}}).records != fuzzed_batches - at) std::abort();
    if (log.offset_at({at}) != Offset{at}) std::abort();
  }
  broker.verify();
}

void try_broker_file(const std::string& file, std::string_view bytes) {
  FuzzedBroker broker;
  broker.put_log({.value = "v"});
  broker.put(file, bytes);
  try {
    BrokerLog log = broker.open();
    if (log.count(log.bounds()).records > fuzzed_batches) std::abort();
    broker.verify();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) std::abort();
  }
}

// Under a right checksum, which no fuzzer can guess.
void try_snapshot(std::string_view bytes) {
  std::string header(6, '\0');
  store_big(header.data(), std::int16_t{1});
  store_big(header.data() + 2, crc32c(bytes));
  try_broker_file("t-0/00000000000000000002.snapshot", header + std::string(bytes));
}

// The first byte is the size of the key.
void try_commit(std::string_view bytes) {
  if (bytes.empty()) return;
  const std::string_view key = bytes.substr(1, static_cast<std::uint8_t>(bytes[0]));
  Record record{.key = key};
  if (1 + key.size() < bytes.size()) record.value = bytes.substr(1 + key.size());
  FuzzedBroker broker;
  broker.put_log(record);
  BrokerLog log = broker.open();
  std::map<std::string, BrokerCommits> groups;
  try {
    read_broker_commits(log, groups);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) std::abort();
  }
  if (groups.size() > (record.value ? 1U : 0U)) std::abort();
}

void try_seal(std::string_view text) {
  std::string written;
  try {
    written = encode_seal(decode_seal(text, "seal"));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::bad_input) std::abort();
    return;
  }
  if (encode_seal(decode_seal(written, "seal")) != written) std::abort();
}

void try_as(char kind, std::string_view bytes) {
  switch (kind) {
    case 'o':
      return try_index(OffsetEntry::suffix, bytes);
    case 't':
      return try_index(TimeEntry::suffix, bytes);
    case 'a':
      return try_index(AbortEntry::suffix, bytes);
    case 'l':
      return try_broker_file("log-start-offset-checkpoint", bytes);
    case 'r':
      return try_broker_file("recovery-point-offset-checkpoint", bytes);
    case 'e':
      return try_broker_file("t-0/leader-epoch-checkpoint", bytes);
    case 'm':
      return try_broker_file("t-0/partition.metadata", bytes);
    case 'p':
      return try_snapshot(bytes);
    case 'c':
      return try_commit(bytes);
    default:
      return try_seal(bytes);
  }
}

}  // namespace
}  // namespace bark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (!bytes.empty()) bark::try_as(bytes[0], bytes.substr(1));
  return 0;
}
