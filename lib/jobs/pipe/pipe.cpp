#include "jobs/pipe/pipe.hpp"

#include <algorithm>

#include "append/record_gate.hpp"
#include "base/time.hpp"
#include "group/membership/directory_membership.hpp"
#include "jobs/consume/consume.hpp"
#include "jobs/pipe/exactly_once_writer.hpp"
#include "jobs/pipe/json_lines.hpp"
#include "text/input_parser.hpp"

namespace bark {
namespace {

bool has_schema_for_arrays(const Topic& topic) {
  if (topic.schema_version() == 0) return false;
  const std::string schema = topic.schema_text(topic.schema_version());
  const std::optional<JsonValue> type = FieldPath::parse("type").find(schema).value;
  return type && type->kind() == JsonKind::string && type->string_equals("array");
}

class Piping final : public ChunkHandler {
 public:
  Piping(const Topic& destination, const PipeOptions& options,
         ExactlyOnceWriter::OnDeleted on_deleted)
      : options_(options),
        formatter_(options.feed),
        gate_(destination, {.codec = options.codec}),
        handover_(destination, std::move(on_deleted)),
        warnings_(destination.directory().reporter()),
        wants_arrays_(has_schema_for_arrays(destination)) {
    if (options.command) runner_.emplace(*options.command, formatter_, &printed_);
  }

  void claim(GroupOffsets& offsets, PartitionId partition) { handover_.claim(offsets, partition); }

  std::optional<ChunkFailure> handle(const Chunk& chunk) override {
    if (runner_) {
      runner_->limit_output(chunk_output_limit(gate_.limits().record_bytes));
      if (std::optional<ChunkFailure> failure = runner_->handle(chunk)) return failure;
    }
    if (gate_.refresh()) {
      handover_.update(gate_.topic());
      wants_arrays_ = has_schema_for_arrays(gate_.topic());
    }
    batch_bytes_ = std::min<std::size_t>(SinkOptions().batch_bytes,
                                         gate_.topic().settings().size("segment.bytes"));
    open_batches_.assign(gate_.topic().partitions(), nullptr);
    output_.clear();
    full_batches_bytes_ = 0;
    if (std::optional<std::string> flaw =
            runner_ ? add_printed(chunk) : add_copies(chunk.records)) {
      return ChunkFailure{std::move(*flaw), ErrorKind::bad_input, false};
    }
    handover_.store(*chunk.log, chunk.end, std::move(output_), gate_.batch_options());
    return std::nullopt;
  }

  void on_committed(const Chunk& chunk) override { spare_ = handover_.retire(*chunk.log); }

 private:
  Buffer take_spare() {
    if (spare_.empty()) return {};
    Buffer storage = std::move(spare_.back());
    spare_.pop_back();
    return storage;
  }

  // False if the destination refuses it.
  bool add(const Record& record) {
    const std::optional<PartitionId> partition = gate_.admit(record);
    if (!partition) return false;
    BatchBuilder*& builder = open_batches_[*partition];
    if (builder == nullptr || builder->would_outgrow(record, batch_bytes_)) {
      if (builder != nullptr) full_batches_bytes_ += builder->size();
      builder = &output_[*partition].emplace_back(take_spare());
    }
    builder->add(record);
    return true;
  }

  [[nodiscard]] bool prints_json() const {
    const InputOptions& parse = options_.parse;
    return !parse.delimiter && !parse.key_delimiter &&
           (parse.envelopes || parse.key_field || gate_.limits().has_schema);
  }

  [[nodiscard]] TopLevelArrays arrays_printed_for(const Chunk& chunk) const {
    const InputOptions& parse = options_.parse;
    if (parse.envelopes) return TopLevelArrays::split_objects;
    const bool keyed = parse.key_field && !parse.key_field->steps().empty();
    // A record that has a named field is an object.
    if (keyed && !parse.key_field->steps().front().index) return TopLevelArrays::split_objects;
    const auto is_array = [](const Record& record) {
      return record.value && is_json_array(*record.value);
    };
    if (wants_arrays_ || std::ranges::any_of(chunk.records, is_array)) return TopLevelArrays::keep;
    return keyed ? TopLevelArrays::split_of_arrays : TopLevelArrays::split_objects;
  }

  // These give the first flaw.
  std::optional<std::string> add_printed(const Chunk& chunk) {
    InputOptions parse = options_.parse;
    if (prints_json()) parse.delimiter = "\n";
    InputParser parser(parse, gate_.limits(), &warnings_);
    const Timestamp now = wall_time();
    std::optional<std::string> flaw;
    std::size_t unchecked_bytes = 0;
    std::int64_t lines_fed = 0;
    std::int64_t line_shift = 0;  // from the parser's count to the command's
    const auto feed = [&](std::string_view text) {
      while (!text.empty() && !flaw) {
        const std::string_view piece = text.substr(0, 256 * kib);
        text.remove_prefix(piece.size());
        parser.feed(piece, now);
        flaw = add_parsed(parser, line_shift);
        unchecked_bytes += piece.size();
        if (unchecked_bytes < 256 * kib) continue;
        unchecked_bytes = 0;
        check_size_of_batches(chunk);
      }
      return !flaw;
    };
    const auto feed_lines = [&](std::string_view lines, std::int64_t first_line) {
      line_shift = first_line - 1 - lines_fed;
      lines_fed += std::ranges::count(lines, '\n');
      return feed(lines);
    };
    if (prints_json()) {
      as_json_lines(printed_.view(), arrays_printed_for(chunk), feed_lines);
    } else {
      feed(printed_.view());
    }
    if (flaw) return flaw;
    parser.finish(now);
    return add_parsed(parser, line_shift);
  }

  void check_size_of_batches(const Chunk& chunk) const {
    const std::size_t limit = chunk_output_limit(gate_.limits().record_bytes);
    std::size_t bytes = full_batches_bytes_;
    for (const BatchBuilder* open : open_batches_) bytes += open != nullptr ? open->size() : 0;
    if (bytes <= limit) return;
    throw chunk_output_error(
        chunk, format("the records that {} printed take", quote(options_.command->name)), limit);
  }

  std::optional<std::string> add_parsed(InputParser& parser, std::int64_t line_shift) {
    const auto flaw = [&](std::int64_t line, std::string_view cause) {
      return format("line {} of the output of {}: {}", line + line_shift,
                    quote(options_.command->name), cause);
    };
    while (const std::optional<InputRun> run = parser.next()) {
      for (std::size_t index = 0; index < run->records.size(); ++index) {
        if (!add(run->records[index])) return flaw(run->pieces[index].line, gate_.refusal().reason);
      }
      if (run->bad)
        return flaw(run->bad->line, gate_.topic().directory().reporter().describe(run->bad->cause));
    }
    return std::nullopt;
  }

  std::optional<std::string> add_copies(Records records) {
    const InputOptions only_key{.key_field = options_.parse.key_field};
    PieceParser keys(only_key);
    for (Record record : records) {
      record.partition = any_partition;
      if (only_key.key_field && record.value) {
        const Piece piece{*record.value, 1};
        const PieceParser::Parsed parsed = keys.parse({&piece, 1}, Spacing::keep, record.timestamp);
        if (parsed.bad)
          return format("offset {}: {}", record.offset,
                        gate_.topic().directory().reporter().describe(parsed.bad->cause));
        record.key = parsed.records[0].key;
      }
      if (!add(record)) return format("offset {}: {}", record.offset, gate_.refusal().reason);
    }
    return std::nullopt;
  }

  const PipeOptions& options_;
  Formatter formatter_;
  RecordGate gate_;
  ExactlyOnceWriter handover_;
  InputWarnings warnings_;
  bool wants_arrays_;
  Buffer printed_;
  std::optional<CommandRunner> runner_;
  ChunkOutput output_;
  std::vector<Buffer> spare_;
  std::vector<BatchBuilder*> open_batches_;  // in output_, by partition
  std::size_t batch_bytes_ = 0;
  std::size_t full_batches_bytes_ = 0;  // of the others in output_
};

}  // namespace

void pipe_records(const Group& group, const Topic& destination, const PipeOptions& options) {
  Reporter& reporter = group.directory().reporter();
  std::unique_ptr<Membership> membership;
  Piping piping(destination, options,
                [&](const PartitionLog& log) { return membership->drop_deleted(log); });
  JoinOptions join = join_options_of(options.read);
  join.on_ignored_from = options.on_ignored_from;
  join.on_claim = [&](GroupOffsets& offsets, PartitionId id) { piping.claim(offsets, id); };
  membership = join_group(group, std::move(join));
  consume(*membership, options.read, *deliver_in_chunks(piping, options.chunks, reporter),
          reporter);
}

}  // namespace bark
