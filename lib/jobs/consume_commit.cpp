#include "jobs/consume_commit.hpp"

#include <algorithm>

#include "group/group_offsets.hpp"
#include "group/pending.hpp"
#include "json/object.hpp"
#include "os/signals.hpp"
#include "partition/stored_log.hpp"
#include "text/input_parser.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

constexpr Duration longest_uncommitted{100};

struct EnvelopePlace {
  PartitionName partition;
  Offset offset;
};

EnvelopePlace place_in_envelope(std::string_view text) {
  const JsonParse json = parse_json(text);
  if (!json.value) fail(Fault::bad_input, "invalid JSON: {}", describe(json.error.flaw));
  constexpr std::string_view advice = "give it what 'bark consume -J' prints";
  if (json.value->kind() != JsonKind::object) {
    fail(Fault::bad_input, "expected an envelope, not {}; {}", describe(json.value->kind()),
         advice);
  }
  const JsonObject object(*json.value);
  const auto number = [&](std::string_view name, std::int64_t most) {
    const std::optional<std::int64_t> found =
        whole_number_in(object.find(name).value_or(JsonValue()));
    if (found && *found >= 0 && *found <= most) return *found;
    fail(Fault::bad_input, "the envelope has no valid \"{}\"; {}", name, advice);
  };
  const JsonValue topic = object.find("topic").value_or(JsonValue());
  Buffer scratch;
  if (topic.kind() != JsonKind::string || !is_valid_name(topic.string(scratch))) {
    fail(Fault::bad_input, "the envelope has no valid \"topic\"; {}", advice);
  }
  const auto id = number("partition", std::numeric_limits<PartitionId>::max());
  return {PartitionName{std::string(topic.string(scratch)), static_cast<PartitionId>(id)},
          {number("offset", Offset::max().value - 1)}};
}

class EnvelopeCommitter {
 public:
  explicit EnvelopeCommitter(const Group& group) : group_(group) {}

  void take(InputParser& parser, std::string_view source) {
    while (const std::optional<InputRun> run = parser.next()) {
      for (const Piece& piece : run->pieces) {
        try {
          note(place_in_envelope(piece.bytes));
        } catch (const Error& error) {
          fail(error.fault(), "{}:{}: {}", source, piece.line, error.what());
        }
      }
      if (run->bad) fail(Fault::bad_input, "{}:{}: {}", source, run->bad->line, run->bad->cause);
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
};

void read_envelopes(Input& input, EnvelopeCommitter& committer) {
  // As for a topic with a schema, each piece is JSON, however it is laid out.
  const InputOptions options;
  InputParser parser(options, {.record_bytes = 6 * max_record_bytes, .has_schema = true});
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
    committer.take(parser, input.name());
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
