// A record passes the RecordGate, joins its partition's batch in the RecordAccumulator, and is then
// compressed and written by the BatchPipeline, through TopicAppenders. A conditional append skips
// the pipeline: its one batch is written by flush().
#include "append/directory_sink.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "append/batch_pipeline.hpp"
#include "append/conditional_append.hpp"
#include "append/record_accumulator.hpp"
#include "append/record_gate.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

class DirectorySink final : public Sink {
 public:
  DirectorySink(const Topic& topic, const SinkOptions& options)
      : options_(options),
        gate_(topic, options),
        appenders_(topic),
        accumulator_(std::bind_front(&DirectorySink::submit, this)),
        pipeline_([this](PartitionId partition, Batch& batch) {
          appenders_.append(partition, batch);
          count_stored(partition, batch);
        }) {
    size_batches();
  }

  [[nodiscard]] const SinkLimits& limits() const override { return gate_.limits(); }
  [[nodiscard]] SinkTopic topic() const override {
    const Topic& topic = gate_.topic();
    return {topic.partitions(), topic.settings().timestamp_type() == TimestampType::log_append};
  }

  std::optional<Refusal> add(Records records) override try {
    refresh_topic();
    for (std::size_t index = 0; index < records.size(); ++index) {
      const Record& record = records[index];
      std::optional<PartitionId> partition = gate_.admit(record);
      if (!partition) return gate_.refusal(index);
      if (options_.expectation && !fits_conditional_batch(record, *partition)) {
        return Refusal{index,
                       format("a conditional append is one batch, of at most {}",
                              format_size(max_batch_bytes)),
                       RefusalCode::batch_too_large};
      }
      accumulator_.add(*partition, record);
      if (options_.receipts) awaiting_receipt_.push_back(*partition);
    }
    return std::nullopt;
  } catch (...) {
    failed_ = true;
    throw;
  }

  void flush() override try {
    next_refresh_ = {};
    if (options_.expectation) return flush_conditionally();
    accumulator_.flush();
    pipeline_.drain();
  } catch (...) {
    failed_ = true;
    throw;
  }

  void sync() override try {
    if (failed_) {
      drain_after_failure();
    } else {
      flush();
    }
    appenders_.sync();
    for (; !awaiting_receipt_.empty(); awaiting_receipt_.pop_front()) {
      std::deque<OffsetRange>& appended = appended_[awaiting_receipt_.front()];
      if (appended.empty()) break;
      OffsetRange& range = appended.front();
      receipts_.push_back({awaiting_receipt_.front(), range.begin});
      range.begin = range.begin + 1;
      if (range.empty()) appended.pop_front();
    }
  } catch (...) {
    failed_ = true;
    throw;
  }

  std::vector<Receipt> take_receipts() override { return std::exchange(receipts_, {}); }
  [[nodiscard]] std::int64_t stored() const override { return records_stored_; }

  [[nodiscard]] std::int64_t stored_prefix() const override {
    std::int64_t prefix = accumulator_.first_open_record();
    const std::int64_t stored = batches_stored_;
    for (const SubmittedBatch& batch : submitted_) {
      if (batch.number >= stored) prefix = std::min(prefix, batch.first_record);
    }
    return prefix;
  }

 private:
  // The pipeline keeps the order, so a batch is stored once batches_stored_ exceeds its number.
  struct SubmittedBatch {
    std::int64_t first_record = 0;
    std::int64_t number = 0;
  };

  // The open batches of all partitions share a quarter of the memory budget.
  void size_batches() {
    const Topic& topic = gate_.topic();
    const std::int64_t memory = topic.context().budget.memory_bytes / 4;
    const std::int64_t limit = std::min(memory / (options_.partition ? 1 : topic.partitions()),
                                        topic.settings().size("segment.bytes"));
    accumulator_.configure(topic.partitions(),
                           options_.expectation
                               ? max_batch_bytes
                               : std::min<std::size_t>(options_.batch_bytes, limit));
  }

  // Reloads the topic after each flush, and otherwise at most every 10 ms.
  void refresh_topic() {
    const Clock::time_point now = Clock::now();
    if (now < next_refresh_) return;
    next_refresh_ = now + Duration(10);
    if (!gate_.refresh()) return;
    pipeline_.drain();
    appenders_.update(gate_.topic());
    size_batches();
  }

  void submit(PartitionId partition, BatchBuilder& builder, std::int64_t first_record) {
    if (options_.expectation) return append_conditionally(partition, builder);
    while (!submitted_.empty() && submitted_.front().number < batches_stored_) {
      submitted_.pop_front();
    }
    submitted_.push_back({first_record, batches_submitted_++});
    pipeline_.submit(partition, builder, gate_.batch_options());
  }

  // May run on a pipeline thread. Only sync() reads appended_, and the pipeline is then empty.
  void count_stored(PartitionId partition, const Batch& batch) {
    records_stored_ += batch.tally.records;
    if (options_.receipts && batch.tally.records > 0) {
      appended_[partition].push_back({batch.view().base_offset(), batch.view().end_offset()});
    }
    ++batches_stored_;
  }

  void drain_after_failure() {
    try {
      pipeline_.drain();
    } catch (const Error&) {
      return;  // The caller has already seen a failure.
    }
  }

  // May change `partition`, so that the expected key's records stay in one batch even if the topic
  // gains partitions between them.
  bool fits_conditional_batch(const Record& record, PartitionId& partition) {
    const bool is_unplaced = record.partition == any_partition;
    only_expected_key_ =
        only_expected_key_ && is_unplaced && record.key == options_.expectation->key;
    if (only_expected_key_ && !accumulator_.active().empty()) partition = accumulator_.active()[0];
    if (accumulator_.is_full(partition, record)) return false;
    used_round_robin_ = used_round_robin_ || (is_unplaced && !record.key);
    return true;
  }

  // The first flush checks the expectation even if there is no record.
  void flush_conditionally() {
    const bool has_records = !accumulator_.active().empty();
    if (std::exchange(expectation_checked_, true) && !has_records) return;
    const PartitionId partition = conditional_partition();
    if (has_records) return accumulator_.flush();
    BatchBuilder empty;
    append_conditionally(partition, empty);
  }

  [[nodiscard]] PartitionId conditional_partition() const {
    const PartitionId count = gate_.topic().partitions();
    const std::vector<PartitionId>& active = accumulator_.active();
    const std::optional<std::string>& key = options_.expectation->key;
    if (active.size() == 1 && !used_round_robin_) return active[0];
    if (options_.partition || count == 1) return options_.partition.value_or(0);
    if (active.empty() && key) return partition_of_key(*key, count);
    throw Error(ErrorKind::usage, format("a conditional append is to one partition, and {} has {}",
                                         quote(gate_.topic().name()), count) +
                                      hint(Hint::condition_needs_one_partition));
  }

  void append_conditionally(PartitionId partition, BatchBuilder& builder) {
    const Expectation& expectation = *options_.expectation;
    Batch batch = builder.finish(gate_.batch_options());
    if (only_expected_key_) {
      partition = append_expecting_key(appenders_, batch, *expectation.key, expectation.offset);
      std::ranges::fill(awaiting_receipt_, partition);
    } else {
      append_expecting(appenders_, partition, batch, expectation);
    }
    count_stored(partition, batch);
  }

  SinkOptions options_;
  RecordGate gate_;
  TopicAppenders appenders_;
  RecordAccumulator accumulator_;
  Clock::time_point next_refresh_;
  bool failed_ = false;

  bool expectation_checked_ = false;
  bool used_round_robin_ = false;
  // True while every record has the expected key, and none names its partition.
  bool only_expected_key_ =
      options_.expectation && options_.expectation->key && !options_.partition;

  std::deque<SubmittedBatch> submitted_;  // includes all that are not yet stored
  std::int64_t batches_submitted_ = 0;
  std::atomic<std::int64_t> batches_stored_ = 0;
  std::atomic<std::int64_t> records_stored_ = 0;
  std::deque<PartitionId> awaiting_receipt_;  // each record's partition, in the order of adding
  std::map<PartitionId, std::deque<OffsetRange>> appended_;
  std::vector<Receipt> receipts_;

  BatchPipeline pipeline_;  // declared last, so that its threads end first
};

}  // namespace

std::unique_ptr<Sink> open_directory_sink(const LogDirectory& directory, std::string_view name,
                                          const SinkOptions& options) {
  std::optional<Topic> topic = Topic::find(directory, name);
  if (!topic) directory.check_writable();
  if (!topic && options.create_partitions) {
    const NewTopic wanted{.partitions = *options.create_partitions};
    if (options.partition >= wanted.partitions) {
      throw no_such_partition_in_new_topic(name, directory.path().native(), *options.partition);
    }
    if (options.expectation) check_holds_for_new_topic(name, *options.expectation);
    topic = create_topic(directory, name, wanted, IfExists::open);
  }
  if (!topic) topic = Topic::open(directory, name);  // throws, with the nearest name
  return std::make_unique<DirectorySink>(*topic, options);
}

}  // namespace bark
