// A pipe is a group consumer. For each chunk it runs the command, parses what that prints, checks
// and batches the records, and stores them through a ChunkWriter. The consume loop then
// commits the chunk.
#include "jobs/pipe/pipe.hpp"

#include <algorithm>

#include "append/record_accumulator.hpp"
#include "append/record_gate.hpp"
#include "group/membership/directory_membership.hpp"
#include "jobs/consume/consume.hpp"
#include "jobs/pipe/chunk_writer.hpp"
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

class PipeHandler final : public ChunkHandler {
 public:
  PipeHandler(const Topic& destination, const PipeOptions& options, ChunkWriter& writer)
      : options_(options),
        context_(destination.context()),
        formatter_(options.feed),
        gate_(destination, {.codec = options.codec}),
        writer_(writer),
        accumulator_([this](PartitionId partition, BatchBuilder& builder, std::int64_t) {
          output_bytes_ += builder.size();
          output_.push_back({partition, std::exchange(builder, {})});
        }),
        warnings_(context_.reporter),
        wants_arrays_(has_schema_for_arrays(destination)) {
    if (options.command) runner_.emplace(*options.command, formatter_, &printed_);
  }

  std::optional<ChunkFailure> handle(const Chunk& chunk) override {
    if (runner_) {
      runner_->limit_output(output_limit());
      if (std::optional<ChunkFailure> failure = runner_->handle(chunk)) return failure;
    }
    if (gate_.refresh()) wants_arrays_ = has_schema_for_arrays(gate_.topic());
    const std::size_t segment_bytes = gate_.topic().settings().size("segment.bytes");
    accumulator_.reset(std::exchange(spare_, {}));
    accumulator_.configure(gate_.topic().partitions(),
                           std::min(SinkOptions().batch_bytes, segment_bytes));
    output_.clear();
    output_bytes_ = 0;
    if (std::optional<std::string> error =
            runner_ ? add_printed(chunk) : add_copies(chunk.records)) {
      return ChunkFailure{std::move(*error), ErrorKind::bad_input, false};
    }
    accumulator_.flush();
    spare_ = writer_.store(chunk, gate_, std::exchange(output_, {}));
    return std::nullopt;
  }

  void on_committed(const Chunk& /*chunk*/) override { writer_.retire(); }
  void on_release(const PartitionLog& log) override { writer_.release(log); }

 private:
  [[nodiscard]] std::size_t output_limit() const {
    return chunk_output_limit(gate_.limits().record_bytes);
  }

  // Returns false if the destination refuses the record.
  bool add(const Record& record) {
    const std::optional<PartitionId> partition = gate_.admit(record);
    if (partition) accumulator_.add(*partition, record);
    return partition.has_value();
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

  // add_printed(), add_parsed() and add_copies() return the first error in the data, if any.
  std::optional<std::string> add_printed(const Chunk& chunk) {
    InputOptions parse = options_.parse;
    if (prints_json()) parse.delimiter = "\n";
    InputParser parser(parse, gate_.limits(), &warnings_);
    const Timestamp now = context_.now();
    std::optional<std::string> error;
    std::size_t unchecked_bytes = 0;
    std::int64_t lines_fed = 0;
    std::int64_t line_shift = 0;  // from the parser's line numbers to the command's
    const auto feed = [&](std::string_view text) {
      while (!text.empty() && !error) {
        const std::string_view piece = text.substr(0, 256 * kib);
        text.remove_prefix(piece.size());
        parser.feed(piece, now);
        error = add_parsed(parser, line_shift);
        unchecked_bytes += piece.size();
        if (unchecked_bytes < 256 * kib) continue;
        unchecked_bytes = 0;
        check_output_size(chunk);
      }
      return !error;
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
    if (error) return error;
    parser.finish(now);
    return add_parsed(parser, line_shift);
  }

  void check_output_size(const Chunk& chunk) const {
    if (output_bytes_ + accumulator_.open_bytes() <= output_limit()) return;
    throw chunk_output_error(
        chunk, format("the records that {} printed take", quote(options_.command->name)),
        output_limit());
  }

  std::optional<std::string> add_parsed(InputParser& parser, std::int64_t line_shift) {
    const auto error = [&](std::int64_t line, std::string_view cause) {
      return format("line {} of the output of {}: {}", line + line_shift,
                    quote(options_.command->name), cause);
    };
    while (const std::optional<InputRun> run = parser.next()) {
      for (std::size_t index = 0; index < run->records.size(); ++index) {
        if (!add(run->records[index]))
          return error(run->pieces[index].line, gate_.refusal().reason);
      }
      if (run->bad) return error(run->bad->line, context_.reporter.describe(run->bad->cause));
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
        if (parsed.bad) {
          return format("offset {}: {}", record.offset,
                        context_.reporter.describe(parsed.bad->cause));
        }
        record.key = parsed.records[0].key;
      }
      if (!add(record)) return format("offset {}: {}", record.offset, gate_.refusal().reason);
    }
    return std::nullopt;
  }

  const PipeOptions& options_;
  const Context& context_;
  Formatter formatter_;
  RecordGate gate_;
  ChunkWriter& writer_;
  RecordAccumulator accumulator_;
  InputWarnings warnings_;
  bool wants_arrays_;
  Buffer printed_;
  std::optional<CommandRunner> runner_;
  std::vector<OutputBatch> output_;  // the chunk's closed batches
  std::size_t output_bytes_ = 0;
  std::vector<Buffer> spare_;
};

DeadLetterWriter dead_letters_through(ChunkWriter& writer, const Topic& topic) {
  return [&writer, gate = std::make_shared<RecordGate>(topic, SinkOptions())](
             const Chunk& chunk, const Record& record) -> std::optional<Refusal> {
    gate->refresh();
    const std::optional<PartitionId> partition = gate->admit(record);
    if (!partition) return gate->refusal();
    std::vector<OutputBatch> batches(1);
    batches[0].partition = *partition;
    batches[0].builder.add(record);
    writer.store(chunk, *gate, std::move(batches));
    return std::nullopt;
  };
}

}  // namespace

void pipe_records(const Group& group, const Topic& destination, const PipeOptions& options) {
  std::unique_ptr<Membership> membership;
  ChunkWriter writer(group, [&](const PartitionLog& log) { return membership->drop_deleted(log); });
  PipeHandler handler(destination, options, writer);
  ChunkOptions chunks = options.chunks;
  if (options.dead_letter_topic) {
    chunks.dead_letters = dead_letters_through(writer, *options.dead_letter_topic);
  }
  JoinOptions join = join_options_of(options.read);
  join.on_ignored_from = options.on_ignored_from;
  join.on_claim = [&](GroupOffsets& offsets, PartitionId id) { writer.claim(offsets, id); };
  membership = join_group(group, std::move(join));
  consume(*membership, options.read, *deliver_in_chunks(handler, chunks));
}

}  // namespace bark
