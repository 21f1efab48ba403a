#include "foreign/committed_offsets.hpp"

#include "base/varint.hpp"
#include "base/wire.hpp"

namespace bark {
namespace {

constexpr std::uint16_t newest_commit_key = 1;
constexpr std::uint16_t newest_commit_value = 4;

std::string read_short_string(WireReader& wire) {
  std::int16_t size = 0;
  wire(size);
  return std::string(wire.take(std::max<std::int16_t>(size, 0)));
}

// A compact string starts with its length plus one, as an unsigned varint.
void skip_compact_string(WireReader& wire) {
  const std::string_view rest = wire.rest();
  const char* at = rest.data();
  std::int64_t as_signed = 0;
  const bool valid = get_varint(at, rest.data() + rest.size(), as_signed);
  wire.take(valid ? at - rest.data() : rest.size() + 1);
  wire.take(std::max<std::uint64_t>(zigzag(as_signed), 1) - 1);
}

// Returns false if the record is malformed.
bool apply_commit(const Record& record, std::map<std::string, BrokerCommits>& groups) {
  WireReader key(record.key.value_or(""));
  std::uint16_t version = 0;
  key(version);
  if (!key.ok() || version > newest_commit_key) return true;
  const std::string group = read_short_string(key);
  BrokerCommits::key_type partition{read_short_string(key), 0};
  key(partition.second);
  if (!key.ok()) return false;
  const auto forget = [&] {
    groups[group].erase(partition);
    if (groups[group].empty()) groups.erase(group);
    return true;
  };
  if (!record.value) return forget();
  WireReader value(*record.value);
  BrokerCommit commit;
  value(version);
  if (version > newest_commit_value) return true;
  value(commit.offset);
  if (version >= 3) value.take(4);  // the leader epoch
  if (version >= 4) {
    skip_compact_string(value);
  } else {
    read_short_string(value);
  }
  value(commit.time);
  if (!value.ok()) return false;
  // A client may commit -1 to say that it has no position.
  if (commit.offset.value < 0) return forget();
  groups[group][partition] = commit;
  return true;
}

}  // namespace

void read_broker_commits(PartitionLog& log, std::map<std::string, BrokerCommits>& groups) {
  const OffsetRange bounds = log.bounds();
  const std::unique_ptr<RecordCursor> cursor = log.open(bounds.begin);
  while (cursor->position() < bounds.end) {
    for (const Record& record : cursor->next(bounds.end)) {
      if (apply_commit(record, groups)) continue;
      fail(ErrorKind::damaged, "the commit at offset {} of {} is malformed", record.offset,
           log.describe());
    }
  }
}

}  // namespace bark
