#include "jobs/consume/chunks.hpp"

#include <algorithm>

#include "append/dead_letter.hpp"
#include "base/units.hpp"
#include "process/signals.hpp"
#include "record/record_store.hpp"
#include "segment/names.hpp"
#include "stream/merge.hpp"

namespace bark {
namespace {

constexpr std::size_t most_chunk_bytes = 64 * mib;
constexpr Duration first_backoff{100};
constexpr Duration longest_backoff{30'000};

class ChunkDelivery final : public Delivery {
 public:
  ChunkDelivery(ChunkHandler& handler, const ChunkOptions& options, Reporter& reporter)
      : handler_(handler), options_(options), reporter_(reporter) {}

  Step step(AssignedPartitions& shares, std::int64_t most) override {
    Step step;
    auto entry = shares.all().lower_bound(turn_);
    for (std::size_t tried = 0; tried < shares.all().size(); ++tried, ++entry) {
      if (entry == shares.all().end()) entry = shares.all().begin();
      auto& [id, share] = *entry;
      share.catch_up();
      if (!share.has_backlog()) continue;
      Lane& lane = lanes_.try_emplace(id, Lane{&share}).first->second;
      const std::optional<Chunk> chunk = gather(lane, std::min(options_.records, most));
      if (!may_stay_open(share.reader, shares.all().size())) {
        rewind(lane, chunk ? chunk->end : share.given);
      }
      if (!chunk) {
        step.resume = std::min(step.resume, lane.due.value_or(step.resume));
        continue;
      }
      turn_ = id + 1;
      deliver(shares, id, *chunk);
      return {std::ssize(chunk->records), Clock::now()};
    }
    return step;
  }

  [[nodiscard]] bool is_mid_pass() const override { return false; }
  void end_pass() override {}
  void on_release(AssignmentId id) override { lanes_.erase(id); }
  void flush() override {}

  void finish() override {
    if (parked_ == 0) return;
    reporter_.warn(format("sent {} to the dead-letter topic", format_count(parked_, "record")));
  }

 private:
  struct Lane {
    AssignedPartition* share;
    Records unused;                        // of what the reader last gave
    std::optional<Clock::time_point> due;  // of a chunk that waits to fill
    Offset worth_a_look;                   // it cannot be full before the log ends here
  };

  static void rewind(Lane& lane, Offset offset) {
    lane.unused = {};
    lane.share->reader.rest_at(offset);
  }

  // A chunk that waits to fill is read again later, so that thousands can wait in no memory.
  std::optional<Chunk> gather(Lane& lane, std::int64_t wanted) {
    AssignedPartition& share = *lane.share;
    const bool is_due = lane.due && Clock::now() >= *lane.due;
    if (lane.due && !is_due && share.reader.end() < lane.worth_a_look) return std::nullopt;
    const bool is_full = fill_store(lane, wanted);
    if (store_.empty()) {
      share.given = share.delivered = share.reader.position();
      lane.due.reset();
      return std::nullopt;
    }
    if (!is_full && !is_due && options_.wait > Duration::zero() &&
        share.reader.end() < share.until) {
      if (!lane.due) lane.due = Clock::now() + options_.wait;
      lane.worth_a_look = share.reader.end() + (wanted - std::ssize(store_.records()));
      rewind(lane, share.given);
      return std::nullopt;
    }
    lane.due.reset();
    const Offset end = is_full ? store_.records().back().offset + 1 : share.reader.position();
    return Chunk{&share.reader.log(), store_.records(), end};
  }

  // False if the partition ran out first.
  bool fill_store(Lane& lane, std::int64_t wanted) {
    store_.clear();
    while (std::ssize(store_.records()) < wanted && store_.bytes() < most_chunk_bytes) {
      try {
        if (lane.unused.empty()) lane.unused = lane.share->reader.next();
      } catch (const Error& error) {
        // What comes before damage or a gap is still handed out. The next chunk meets it again.
        const bool is_of_log =
            error.kind() == ErrorKind::damaged || error.kind() == ErrorKind::not_found;
        if (store_.empty() || !is_of_log) throw;
        rewind(lane, store_.records().back().offset + 1);
        return true;
      }
      if (lane.unused.empty()) return false;
      store_.add(lane.unused.front());
      lane.unused = lane.unused.subspan(1);
    }
    return true;
  }

  void deliver(AssignedPartitions& shares, AssignmentId id, const Chunk& chunk) {
    const auto commit = [&](const Chunk& done) {
      AssignedPartition& share = shares.all().at(id);
      share.given = share.delivered = done.end;
      shares.commit(id);
      handler_.on_committed(done);
    };
    const std::optional<ChunkFailure> failure = handle_with_retries(chunk);
    if (!failure) return commit(chunk);
    check_may_park(chunk, *failure);
    for (const Record& record : chunk.records) {
      const bool is_last = &record == &chunk.records.back();
      const Chunk single{chunk.log, {&record, 1}, is_last ? chunk.end : record.offset + 1};
      const auto own_failure = chunk.records.size() == 1 ? failure : handle(single);
      if (own_failure) park(single, *own_failure);
      commit(single);
    }
  }

  std::optional<ChunkFailure> handle(const Chunk& chunk) {
    throw_if_stopped();
    std::optional<ChunkFailure> failure = handler_.handle(chunk);
    // The records are not to blame if the command lost its reader, or got our signal.
    if (failure) {
      sleep_until(Clock::now(), options_.output);
      throw_if_stopped();
    }
    return failure;
  }

  std::optional<ChunkFailure> handle_with_retries(const Chunk& chunk) {
    Duration backoff = first_backoff;
    for (std::int64_t retry = 1;; ++retry) {
      std::optional<ChunkFailure> failure = handle(chunk);
      if (!failure || !failure->may_pass || retry > options_.retries) return failure;
      reporter_.warn(format("{}: {}; retry {} of {} in {}", chunk.describe(), failure->reason,
                            retry, options_.retries, format_duration(backoff)));
      const Clock::time_point next_try = Clock::now() + backoff;
      while (Clock::now() < next_try && !stop_requested()) sleep_until(next_try, options_.output);
      backoff = std::min(backoff * 2, longest_backoff);
    }
  }

  void check_may_park(const Chunk& chunk, const ChunkFailure& failure) const {
    if (options_.dead_letters != nullptr && failure.may_be_data) return;
    throw Error(
        failure.fault,
        format("stopped at {}: {}", chunk.describe(), failure.reason) +
            (failure.may_be_data ? hint(Hint::records_failed)
                                 : "; that asks for another try later, so nothing was parked"));
  }

  void park(const Chunk& single, const ChunkFailure& failure) {
    check_may_park(single, failure);
    const std::string source =
        format("{}:{}:{}", single.log->topic(), single.log->id(), single.records[0].offset);
    HeadersBuilder headers;
    const Record record = as_dead_letter(single.records[0], failure.reason, source, headers);
    if (const std::optional<Refusal> refusal = options_.dead_letters->add({&record, 1})) {
      fail(ErrorKind::bad_input, "stopped at {}: {}, and the dead-letter topic refuses it: {}",
           single.describe(), failure.reason, refusal->reason);
    }
    options_.dead_letters->sync();
    ++parked_;
    reporter_.warn(format("parked {}: {}", single.describe(), failure.reason));
  }

  ChunkHandler& handler_;
  ChunkOptions options_;
  Reporter& reporter_;
  std::map<AssignmentId, Lane> lanes_;
  AssignmentId turn_ = 0;
  RecordStore store_;
  std::int64_t parked_ = 0;
};

}  // namespace

std::string Chunk::describe() const {
  const OffsetRange offsets{records.front().offset, records.back().offset + 1};
  return format("{} of {}", format_offsets(offsets), log->describe());
}

std::unique_ptr<Delivery> deliver_in_chunks(ChunkHandler& handler, const ChunkOptions& options,
                                            Reporter& reporter) {
  return std::make_unique<ChunkDelivery>(handler, options, reporter);
}

}  // namespace bark
