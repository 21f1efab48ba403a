#include "jobs/pipe.hpp"

#include <algorithm>

#include "base/time.hpp"
#include "group/directory_membership.hpp"
#include "group/handover.hpp"
#include "jobs/consume.hpp"
#include "text/input_parser.hpp"
#include "topic/record_gate.hpp"

namespace bark {
namespace {

class Piping final : public ChunkHandler {
 public:
  Piping(const Topic& destination, const PipeOptions& options)
      : options_(options),
        formatter_(options.feed),
        gate_(destination, {.codec = options.codec}),
        handover_(destination) {
    if (options.command) runner_.emplace(*options.command, formatter_, &printed_);
  }

  void claim(GroupOffsets& offsets, PartitionId partition) { handover_.claim(offsets, partition); }

  std::optional<ChunkFailure> handle(const Chunk& chunk) override {
    if (runner_) {
      if (std::optional<ChunkFailure> failure = runner_->handle(chunk)) return failure;
    }
    if (gate_.refresh()) handover_.update(gate_.topic());
    batch_bytes_ = std::min<std::size_t>(SinkOptions().batch_bytes,
                                         gate_.topic().settings().size("segment.bytes"));
    open_batches_.assign(gate_.topic().partitions(), nullptr);
    output_.clear();
    if (std::optional<std::string> flaw = runner_ ? add_printed() : add_copies(chunk.records)) {
      return ChunkFailure{std::move(*flaw), Fault::bad_input, false};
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
      builder = &output_[*partition].emplace_back(take_spare());
    }
    builder->add(record);
    return true;
  }

  // These give the first flaw.
  std::optional<std::string> add_printed() {
    InputParser parser(options_.parse, gate_.limits());
    const Timestamp now = wall_time();
    for (std::string_view rest = printed_.view(); !rest.empty();) {
      const std::string_view piece = rest.substr(0, 256 * kib);
      rest.remove_prefix(piece.size());
      parser.feed(piece, now);
      if (std::optional<std::string> flaw = add_parsed(parser)) return flaw;
    }
    parser.finish(now);
    return add_parsed(parser);
  }

  std::optional<std::string> add_parsed(InputParser& parser) {
    const auto flaw = [&](std::int64_t line, std::string_view cause) {
      return format("line {} of the output of {}: {}", line, quote(options_.command->name), cause);
    };
    while (const std::optional<InputRun> run = parser.next()) {
      for (std::size_t index = 0; index < run->records.size(); ++index) {
        if (!add(run->records[index])) return flaw(run->pieces[index].line, gate_.refusal());
      }
      if (run->bad) return flaw(run->bad->line, run->bad->cause);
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
        if (parsed.bad) return format("offset {}: {}", record.offset, parsed.bad->cause);
        record.key = parsed.records[0].key;
      }
      if (!add(record)) return format("offset {}: {}", record.offset, gate_.refusal());
    }
    return std::nullopt;
  }

  const PipeOptions& options_;
  Formatter formatter_;
  RecordGate gate_;
  Handover handover_;
  Buffer printed_;
  std::optional<CommandRunner> runner_;
  ChunkOutput output_;
  std::vector<Buffer> spare_;
  std::vector<BatchBuilder*> open_batches_;  // in output_, by partition
  std::size_t batch_bytes_ = 0;
};

}  // namespace

void pipe_records(const Group& group, const Topic& destination, const PipeOptions& options) {
  Reporter& reporter = group.directory().reporter();
  Piping piping(destination, options);
  JoinOptions join = join_options_of(options.read);
  join.on_claim = [&](GroupOffsets& offsets, PartitionId id) { piping.claim(offsets, id); };
  const std::unique_ptr<Membership> membership = join_group(group, std::move(join));
  consume(*membership, options.read, *deliver_in_chunks(piping, options.chunks, reporter),
          reporter);
}

}  // namespace bark
