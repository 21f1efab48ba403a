#include "jobs/consume/chunks.hpp"

#include <algorithm>

#include "append/dead_letter.hpp"
#include "base/units.hpp"
#include "record/record_store.hpp"
#include "segment/names.hpp"
#include "stream/merge.hpp"

namespace bark {
namespace {

constexpr std::size_t max_chunk_bytes = 64 * mib;
constexpr Duration first_backoff{100};
constexpr Duration longest_backoff{30'000};

class ChunkDelivery final : public Delivery {
 public:
  ChunkDelivery(ChunkHandler& handler, ChunkOptions options)
      : handler_(handler), options_(std::move(options)) {}

  Step step(AssignedPartitions& partitions, std::int64_t limit, const Waiter& waiter) override {
    Step step;
    auto entry = partitions.all.lower_bound(turn_);
    for (std::size_t tried = 0; tried < partitions.all.size(); ++tried, ++entry) {
      if (entry == partitions.all.end()) entry = partitions.all.begin();
      auto& [id, partition] = *entry;
      partition.catch_up();
      if (!partition.has_backlog()) continue;
      ChunkCursor& cursor = cursors_.try_emplace(id, ChunkCursor{&partition}).first->second;
      const std::optional<Chunk> chunk = gather(cursor, std::min(options_.records, limit));
      if (!may_stay_open(partition.reader, partitions.all.size(), waiter.context().budget)) {
        rewind(cursor, chunk ? chunk->end : partition.sent);
      }
      if (!chunk) {
        step.resume = std::min(step.resume, cursor.due.value_or(step.resume));
        continue;
      }
      turn_ = id + 1;
      deliver(partitions, id, *chunk, waiter);
      return {std::ssize(chunk->records), Clock::now()};
    }
    return step;
  }

  void on_release(AssignmentId id) override {
    const auto cursor = cursors_.extract(id);
    if (cursor) handler_.on_release(cursor.mapped().partition->reader.log());
  }

  void finish(const Waiter& waiter) override {
    if (dead_lettered_ == 0) return;
    waiter.context().reporter.warn(
        format("sent {} to the dead-letter topic", format_count(dead_lettered_, "record")));
  }

 private:
  struct ChunkCursor {
    AssignedPartition* partition;
    Records unused;                        // the rest of what the reader returned last
    std::optional<Clock::time_point> due;  // when a partial chunk must be sent
    Offset full_at;                        // that chunk cannot be full until the log reaches this
  };

  static void rewind(ChunkCursor& cursor, Offset offset) {
    cursor.unused = {};
    cursor.partition->reader.suspend_at(offset);
  }

  // A partial chunk is dropped and read again later, so that thousands can wait without memory.
  std::optional<Chunk> gather(ChunkCursor& cursor, std::int64_t wanted) {
    AssignedPartition& partition = *cursor.partition;
    const bool is_due = cursor.due && Clock::now() >= *cursor.due;
    if (cursor.due && !is_due && partition.reader.end() < cursor.full_at) return std::nullopt;
    const bool is_full = fill_store(cursor, wanted);
    if (store_.empty()) {
      partition.sent = partition.delivered = partition.reader.position();
      cursor.due.reset();
      return std::nullopt;
    }
    if (!is_full && !is_due && options_.wait > Duration::zero() &&
        partition.reader.end() < partition.until) {
      if (!cursor.due) cursor.due = Clock::now() + options_.wait;
      cursor.full_at = partition.reader.end() + (wanted - std::ssize(store_.records()));
      rewind(cursor, partition.sent);
      return std::nullopt;
    }
    cursor.due.reset();
    const Offset end = is_full ? store_.records().back().offset + 1 : partition.reader.position();
    return Chunk{&partition.reader.log(), store_.records(), end};
  }

  // Returns false if the partition ends before the chunk is full.
  bool fill_store(ChunkCursor& cursor, std::int64_t wanted) {
    store_.clear();
    while (std::ssize(store_.records()) < wanted && store_.bytes() < max_chunk_bytes) {
      try {
        if (cursor.unused.empty()) cursor.unused = cursor.partition->reader.next();
      } catch (const Error& error) {
        // The records before damage or a gap are still delivered. The next chunk meets the error.
        const bool is_of_log =
            error.kind() == ErrorKind::damaged || error.kind() == ErrorKind::not_found;
        if (store_.empty() || !is_of_log) throw;
        rewind(cursor, store_.records().back().offset + 1);
        return true;
      }
      if (cursor.unused.empty()) return false;
      store_.add(cursor.unused.front());
      cursor.unused = cursor.unused.subspan(1);
    }
    return true;
  }

  void deliver(AssignedPartitions& partitions, AssignmentId id, const Chunk& chunk,
               const Waiter& waiter) {
    const auto commit = [&](const Chunk& done) {
      AssignedPartition& partition = partitions.all.at(id);
      partition.sent = partition.delivered = done.end;
      partitions.commit(id);
      handler_.on_committed(done);
    };
    const std::optional<ChunkFailure> failure = handle_with_retries(chunk, waiter);
    if (!failure) return commit(chunk);
    check_may_dead_letter(chunk, *failure);
    for (const Record& record : chunk.records) {
      const bool is_last = &record == &chunk.records.back();
      const Chunk single{chunk.log, {&record, 1}, is_last ? chunk.end : record.offset + 1};
      const auto own_failure = chunk.records.size() == 1 ? failure : handle(single, waiter);
      if (own_failure) dead_letter(single, *own_failure, waiter.context().reporter);
      commit(single);
    }
  }

  std::optional<ChunkFailure> handle(const Chunk& chunk, const Waiter& waiter) {
    waiter.context().cancellation.throw_if_requested();
    std::optional<ChunkFailure> failure = handler_.handle(chunk);
    // The records did not cause the failure if the command's output closed or it shared our signal.
    if (failure) waiter.check();
    return failure;
  }

  std::optional<ChunkFailure> handle_with_retries(const Chunk& chunk, const Waiter& waiter) {
    Duration backoff = first_backoff;
    for (std::int64_t retry = 1;; ++retry) {
      std::optional<ChunkFailure> failure = handle(chunk, waiter);
      if (!failure || !failure->is_retriable || retry > options_.retries) return failure;
      waiter.context().reporter.warn(format("{}: {}; retry {} of {} in {}", chunk.describe(),
                                            failure->reason, retry, options_.retries,
                                            format_duration(backoff)));
      waiter.sleep_until(Clock::now() + backoff);
      backoff = std::min(backoff * 2, longest_backoff);
    }
  }

  void check_may_dead_letter(const Chunk& chunk, const ChunkFailure& failure) const {
    if (options_.dead_letters && failure.may_dead_letter) return;
    throw Error(
        failure.kind,
        format("stopped at {}: {}", chunk.describe(), failure.reason) +
            (failure.may_dead_letter ? hint(Hint::records_failed)
                                     : "; that asks for another try later, so nothing was parked"));
  }

  void dead_letter(const Chunk& single, const ChunkFailure& failure, Reporter& reporter) {
    check_may_dead_letter(single, failure);
    const std::string source =
        format("{}:{}:{}", single.log->topic(), single.log->id(), single.records[0].offset);
    HeadersBuilder headers;
    const Record record = as_dead_letter(single.records[0], failure.reason, source, headers);
    if (const std::optional<Refusal> refusal = options_.dead_letters(single, record)) {
      fail(ErrorKind::bad_input, "stopped at {}: {}, and the dead-letter topic refuses it: {}",
           single.describe(), failure.reason, refusal->reason);
    }
    ++dead_lettered_;
    reporter.warn(format("parked {}: {}", single.describe(), failure.reason));
  }

  ChunkHandler& handler_;
  ChunkOptions options_;
  std::map<AssignmentId, ChunkCursor> cursors_;
  AssignmentId turn_ = 0;  // the next step starts at this partition
  RecordStore store_;
  std::int64_t dead_lettered_ = 0;
};

}  // namespace

std::string Chunk::describe() const {
  const OffsetRange offsets{records.front().offset, records.back().offset + 1};
  return format("{} of {}", format_offsets(offsets), log->describe());
}

DeadLetterWriter dead_letters_to(Sink& sink) {
  return [&sink](const Chunk&, const Record& record) {
    std::optional<Refusal> refusal = sink.add({&record, 1});
    if (!refusal) sink.sync();
    return refusal;
  };
}

std::unique_ptr<Delivery> deliver_in_chunks(ChunkHandler& handler, const ChunkOptions& options) {
  return std::make_unique<ChunkDelivery>(handler, options);
}

}  // namespace bark
