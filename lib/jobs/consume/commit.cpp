#include "jobs/consume/commit.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "group/offsets/group_offsets.hpp"
#include "group/offsets/pending.hpp"
#include "json/object.hpp"
#include "partition/stored_log.hpp"
#include "text/input_parser.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

constexpr Duration longest_uncommitted{100};
// This fits the largest record in base64, or one of the default limit with every byte escaped.
constexpr std::int64_t max_envelope_bytes = 400 * mib;

struct RecordLocation {
  PartitionName partition;
  Offset offset;
};

RecordLocation location_in_envelope(std::string_view text) {
  const JsonParse json = parse_json(text);
  if (!json.value) fail(ErrorKind::bad_input, "invalid JSON: {}", describe(json.error.flaw));
  if (json.value->kind() != JsonKind::object) {
    throw Error(ErrorKind::bad_input,
                format("expected an envelope, not {}", describe(json.value->kind())) +
                    hint(Hint::not_an_envelope));
  }
  const JsonObject object(*json.value);
  const auto number = [&](std::string_view name, std::int64_t limit) {
    const std::optional<std::int64_t> found =
        whole_number_in(object.find(name).value_or(JsonValue()));
    if (found && *found >= 0 && *found <= limit) return *found;
    throw Error(ErrorKind::bad_input,
                format("the envelope has no valid \"{}\"", name) + hint(Hint::not_an_envelope));
  };
  const JsonValue topic = object.find("topic").value_or(JsonValue());
  Buffer scratch;
  if (topic.kind() != JsonKind::string || !is_valid_name(topic.string(scratch))) {
    throw Error(ErrorKind::bad_input,
                "the envelope has no valid \"topic\"" + hint(Hint::not_an_envelope));
  }
  const auto id = number("partition", std::numeric_limits<PartitionId>::max());
  return {PartitionName{std::string(topic.string(scratch)), static_cast<PartitionId>(id)},
          {number("offset", Offset::max().value - 1)}};
}

class EnvelopeCommitter {
 public:
  explicit EnvelopeCommitter(const Group& group) : group_(group) {}

  // `bytes` is the size of the input that the parser has received since the last call.
  void add_envelopes(InputParser& parser, std::size_t bytes, std::string_view source) {
    unfinished_bytes_ += static_cast<std::int64_t>(bytes);
    while (const std::optional<InputRun> run = parser.next()) {
      for (const Piece& piece : run->pieces) {
        try {
          unfinished_bytes_ = 0;
          add(location_in_envelope(piece.bytes));
        } catch (const Error& error) {
          throw error.prefixed(format("{}:{}: ", source, piece.line));
        }
      }
      if (run->bad)
        throw Error(ErrorKind::bad_input,
                    format("{}:{}: ", source, run->bad->line) + run->bad->cause);
    }
    if (unfinished_bytes_ > max_envelope_bytes) {
      fail(ErrorKind::bad_input,
           "{}: an envelope is over the limit of {}; only its topic, partition and offset are "
           "needed",
           source, format_size(max_envelope_bytes));
    }
  }

  void commit() {
    for (auto& [name, topic] : topics_) {
      PartitionOffsets uncommitted = std::exchange(topic.uncommitted, {});
      if (uncommitted.empty()) continue;
      topic.offsets.refresh();
      for (const auto& [id, next] : uncommitted)
        refuse_if_pending(group_, topic.offsets.folder(), id);
      topic.offsets.commit(std::move(uncommitted));
    }
  }

 private:
  struct TopicState {
    GroupOffsets offsets;
    PartitionOffsets durable_ends;
    PartitionOffsets uncommitted;
  };

  void add(const RecordLocation& location) {
    const auto& [name, id] = location.partition;
    auto found = topics_.find(name);
    if (found == topics_.end()) {
      found =
          topics_.emplace(name, TopicState{{group_, Topic::open(group_.directory(), name)}}).first;
    }
    TopicState& topic = found->second;
    if (location.offset >= topic.durable_ends[id]) {
      topic.offsets.refresh();
      const StoredLog log(topic.offsets.topic().paths(id), ReadLevel::durable);
      topic.durable_ends[id] = log.bounds().end;
      if (location.offset >= log.bounds().end)
        throw log.out_of_range(location.offset, log.bounds());
    }
    topic.uncommitted[id] = std::max(topic.uncommitted[id], location.offset + 1);
  }

  const Group& group_;
  std::map<std::string, TopicState> topics_;
  std::int64_t unfinished_bytes_ = 0;  // read since the last whole envelope
};

void read_envelopes(Input& input, EnvelopeCommitter& committer, const Cancellation& cancellation) {
  // has_schema makes the parser split the input into JSON values, however they are laid out.
  const InputOptions options;
  InputParser parser(options, {.record_bytes = 2 * max_envelope_bytes, .has_schema = true});
  Clock::time_point next_commit = Clock::now() + longest_uncommitted;
  while (!cancellation.requested()) {
    if (Clock::now() >= next_commit || !input.wait(Clock::now())) {
      committer.commit();
      if (!input.wait(Clock::now() + std::chrono::hours(1))) continue;
      next_commit = Clock::now() + longest_uncommitted;
    }
    const std::optional<std::size_t> size = input.read(parser.room());
    if (!size) continue;
    *size == 0 ? parser.finish({}) : parser.commit(*size, {});
    committer.add_envelopes(parser, *size, input.name());
    if (*size == 0) return;
  }
}

}  // namespace

void commit_envelopes(const Group& group, Input& input) {
  group.directory().check_writable();
  EnvelopeCommitter committer(group);
  try {
    read_envelopes(input, committer, group.directory().context().cancellation);
  } catch (const Error&) {
    committer.commit();
    throw;
  }
  committer.commit();
}

}  // namespace bark
