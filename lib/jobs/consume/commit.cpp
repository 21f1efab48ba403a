#include "jobs/consume/commit.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "group/offsets/group_offsets.hpp"
#include "group/offsets/pending.hpp"
#include "json/object.hpp"
#include "partition/stored_log.hpp"
#include "process/signals.hpp"
#include "text/input_parser.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

constexpr Duration longest_uncommitted{100};
// Room for the largest record in base64, or for one of the default limit with every byte escaped.
constexpr std::int64_t max_envelope_bytes = 400 * mib;

struct EnvelopePlace {
  PartitionName partition;
  Offset offset;
};

EnvelopePlace place_in_envelope(std::string_view text) {
  const JsonParse json = parse_json(text);
  if (!json.value) fail(ErrorKind::bad_input, "invalid JSON: {}", describe(json.error.flaw));
  if (json.value->kind() != JsonKind::object) {
    throw Error(ErrorKind::bad_input,
                format("expected an envelope, not {}", describe(json.value->kind())) +
                    hint(Hint::not_an_envelope));
  }
  const JsonObject object(*json.value);
  const auto number = [&](std::string_view name, std::int64_t most) {
    const std::optional<std::int64_t> found =
        whole_number_in(object.find(name).value_or(JsonValue()));
    if (found && *found >= 0 && *found <= most) return *found;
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

  // `bytes` is how much the parser was given since the last call.
  void take(InputParser& parser, std::size_t bytes, std::string_view source) {
    unfinished_bytes_ += static_cast<std::int64_t>(bytes);
    while (const std::optional<InputRun> run = parser.next()) {
      for (const Piece& piece : run->pieces) {
        try {
          unfinished_bytes_ = 0;
          note(place_in_envelope(piece.bytes));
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
      PartitionOffsets owed = std::exchange(topic.owed, {});
      if (owed.empty()) continue;
      topic.offsets.refresh();
      for (const auto& [id, next] : owed) refuse_if_pending(group_, topic.offsets.folder(), id);
      topic.offsets.commit(std::move(owed));
    }
  }

 private:
  struct OfTopic {
    GroupOffsets offsets;
    PartitionOffsets durable_ends;
    PartitionOffsets owed;
  };

  void note(const EnvelopePlace& place) {
    const auto& [name, id] = place.partition;
    auto found = topics_.find(name);
    if (found == topics_.end()) {
      found = topics_.emplace(name, OfTopic{{group_, Topic::open(group_.directory(), name)}}).first;
    }
    OfTopic& topic = found->second;
    if (place.offset >= topic.durable_ends[id]) {
      topic.offsets.refresh();
      const StoredLog log(topic.offsets.topic().place(id), ReadLevel::durable,
                          group_.directory().reporter());
      topic.durable_ends[id] = log.bounds().end;
      if (place.offset >= log.bounds().end) throw log.out_of_range(place.offset, log.bounds());
    }
    topic.owed[id] = std::max(topic.owed[id], place.offset + 1);
  }

  const Group& group_;
  std::map<std::string, OfTopic> topics_;
  std::int64_t unfinished_bytes_ = 0;  // read since the last whole envelope
};

void read_envelopes(Input& input, EnvelopeCommitter& committer) {
  // As for a topic with a schema, each piece is JSON, however it is laid out.
  const InputOptions options;
  InputParser parser(options, {.record_bytes = 2 * max_envelope_bytes, .has_schema = true});
  Clock::time_point next_commit = Clock::now() + longest_uncommitted;
  while (!stop_requested()) {
    if (Clock::now() >= next_commit || !input.wait(Clock::now())) {
      committer.commit();
      if (!input.wait(Clock::now() + std::chrono::hours(1))) continue;
      next_commit = Clock::now() + longest_uncommitted;
    }
    const std::optional<std::size_t> size = input.read(parser.room());
    if (!size) continue;
    *size == 0 ? parser.finish({}) : parser.commit(*size, {});
    committer.take(parser, *size, input.name());
    if (*size == 0) return;
  }
}

}  // namespace

void commit_envelopes(const Group& group, Input& input) {
  group.directory().check_writable();
  EnvelopeCommitter committer(group);
  try {
    read_envelopes(input, committer);
  } catch (const Error&) {
    committer.commit();
    throw;
  }
  committer.commit();
}

}  // namespace bark
