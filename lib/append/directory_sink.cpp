#include "append/directory_sink.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "append/batch_pipeline.hpp"
#include "append/conditional_append.hpp"
#include "append/record_gate.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

// For the unfinished batches of all partitions together.
constexpr std::int64_t building_budget = 64 * mib;

class DirectorySink final : public Sink {
 public:
  DirectorySink(const Topic& topic, const SinkOptions& options)
      : options_(options),
        gate_(topic, options),
        appenders_(topic),
        pipeline_([this](PartitionId partition, Batch& batch) {
          appenders_.append(partition, batch);
          note_stored(partition, batch);
          ++batches_stored_;
        }) {
    fit_to_topic();
  }

  [[nodiscard]] const SinkLimits& limits() const override { return gate_.limits(); }
  [[nodiscard]] SinkTopic topic() const override {
    const Topic& topic = gate_.topic();
    return {topic.partitions(), topic.settings().timestamp_type() == TimestampType::log_append};
  }

  std::optional<Refusal> add(Records records) override {
    const Attempt attempt(failed_);
    take_up_changes();
    for (std::size_t index = 0; index < records.size(); ++index) {
      const Record& record = records[index];
      std::optional<PartitionId> partition = gate_.admit(record);
      if (!partition) return gate_.refusal(index);
      if (follows_key_) partition = keep_with_key(record, *partition);
      BatchBuilder& builder = lanes_[*partition].builder;
      if (builder.would_outgrow(record, batch_bytes_) && !builder.empty()) {
        if (options_.expectation) return Refusal{index, too_large_for_one_batch()};
        submit(*partition);
      }
      if (builder.empty()) note_waiting(*partition);
      builder.add(record);
      ++added_;
      placed_in_turn_ = placed_in_turn_ || (!record.key && record.partition == any_partition);
      if (options_.receipts) unreceipted_.push_back(*partition);
    }
    return std::nullopt;
  }

  void flush() override {
    const Attempt attempt(failed_);
    next_look_ = {};
    if (options_.expectation) return flush_expecting();
    for (const PartitionId partition : waiting_) {
      Lane& lane = lanes_[partition];
      lane.is_waiting = false;
      if (!lane.builder.empty()) submit(partition);
    }
    waiting_.clear();
    pipeline_.drain();
  }

  void sync() override {
    if (failed_) {
      finish_what_is_under_way();
    } else {
      flush();
    }
    const Attempt attempt(failed_);
    appenders_.sync();
    for (; !unreceipted_.empty(); unreceipted_.pop_front()) {
      std::deque<OffsetRange>& appended = appended_[unreceipted_.front()];
      if (appended.empty()) break;
      OffsetRange& range = appended.front();
      receipts_.push_back({unreceipted_.front(), range.begin});
      range.begin = range.begin + 1;
      if (range.empty()) appended.pop_front();
    }
  }

  std::vector<Receipt> take_receipts() override { return std::exchange(receipts_, {}); }
  [[nodiscard]] std::int64_t stored() const override { return stored_; }

  [[nodiscard]] std::int64_t stored_prefix() const override {
    std::int64_t prefix = added_;
    for (const PartitionId partition : waiting_) {
      prefix = std::min(prefix, lanes_[partition].first_record.value_or(prefix));
    }
    const std::int64_t stored = batches_stored_;
    for (const SubmittedBatch& batch : submitted_) {
      if (batch.number >= stored) prefix = std::min(prefix, batch.first_record);
    }
    return prefix;
  }

 private:
  struct Lane {
    BatchBuilder builder;
    bool is_waiting = false;
    std::optional<std::int64_t> first_record;  // of the builder, in the order of adding
  };

  // The pipeline stores batches in order, so one is stored once batches_stored_ passes its number.
  struct SubmittedBatch {
    std::int64_t first_record = 0;
    std::int64_t number = 0;
  };

  // Sets the flag if its scope is left by a throw.
  class Attempt {
   public:
    explicit Attempt(bool& failed) : failed_(failed) {}
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;
    ~Attempt() { failed_ = failed_ || std::uncaught_exceptions() > under_way_; }

   private:
    bool& failed_;
    int under_way_ = std::uncaught_exceptions();
  };

  void fit_to_topic() {
    const Topic& topic = gate_.topic();
    lanes_.resize(topic.partitions());
    const std::int64_t share = building_budget / (options_.partition ? 1 : topic.partitions());
    const std::int64_t fitting = std::min(share, topic.settings().size("segment.bytes"));
    batch_bytes_ = options_.expectation ? max_batch_bytes
                                        : std::min<std::size_t>(options_.batch_bytes, fitting);
  }

  // After each pause in the input, and now and then in bulk.
  void take_up_changes() {
    const Clock::time_point now = Clock::now();
    if (now < next_look_) return;
    next_look_ = now + Duration(10);
    if (!gate_.refresh()) return;
    pipeline_.drain();
    appenders_.update(gate_.topic());
    fit_to_topic();
  }

  void submit(PartitionId partition) {
    Lane& lane = lanes_[partition];
    while (!submitted_.empty() && submitted_.front().number < batches_stored_)
      submitted_.pop_front();
    submitted_.push_back({*lane.first_record, batches_submitted_++});
    lane.first_record.reset();
    pipeline_.submit(partition, lane.builder, gate_.batch_options());
  }

  void note_waiting(PartitionId partition) {
    lanes_[partition].first_record = added_;
    if (!std::exchange(lanes_[partition].is_waiting, true)) waiting_.push_back(partition);
  }

  // On the pipeline's thread. Only sync() reads what it writes, when the pipeline is empty.
  void note_stored(PartitionId partition, const Batch& batch) {
    stored_ += batch.tally.records;
    if (!options_.receipts || batch.tally.records == 0) return;
    appended_[partition].push_back({batch.view().base_offset(), batch.view().end_offset()});
  }

  // The records of the expected key stay in one batch, even if partitions are added between them.
  PartitionId keep_with_key(const Record& record, PartitionId placed) {
    follows_key_ = options_.expectation && record.key == options_.expectation->key &&
                   record.partition == any_partition;
    return follows_key_ && !waiting_.empty() ? waiting_[0] : placed;
  }

  void flush_expecting() {
    if (std::exchange(expectation_tried_, true) && waiting_.empty()) return;
    const Expectation expectation = options_.expectation.value_or(Expectation{});
    PartitionId partition = expected_partition(expectation);
    Batch batch = lanes_[partition].builder.finish(gate_.batch_options());
    lanes_[partition].is_waiting = false;
    waiting_.clear();
    if (follows_key_ && expectation.key) {
      partition = append_expecting_key(appenders_, batch, *expectation.key, expectation.offset);
      std::ranges::fill(unreceipted_, partition);
    } else {
      append_expecting(appenders_, partition, batch, expectation);
    }
    note_stored(partition, batch);
  }

  [[nodiscard]] PartitionId expected_partition(const Expectation& expectation) const {
    const PartitionId count = gate_.topic().partitions();
    if (waiting_.size() == 1 && !placed_in_turn_) return waiting_[0];
    if (options_.partition || count == 1) return options_.partition.value_or(0);
    if (waiting_.empty() && expectation.key) return partition_of_key(*expectation.key, count);
    throw Error(ErrorKind::usage, format("a conditional append is to one partition, and {} has {}",
                                         quote(gate_.topic().name()), count) +
                                      hint(Hint::condition_needs_one_partition));
  }

  [[nodiscard]] static std::string too_large_for_one_batch() {
    return format("a conditional append is one batch, of at most {}", format_size(max_batch_bytes));
  }

  void finish_what_is_under_way() {
    try {
      pipeline_.drain();
    } catch (const Error&) {
      return;  // the caller has been told of a failure already
    }
  }

  SinkOptions options_;
  RecordGate gate_;
  TopicAppenders appenders_;
  std::vector<Lane> lanes_;
  std::vector<PartitionId> waiting_;  // whose builders may have records
  std::size_t batch_bytes_ = 0;
  Clock::time_point next_look_;
  bool failed_ = false;
  bool expectation_tried_ = false;
  bool placed_in_turn_ = false;
  // While every record has the expected key, and none names its partition.
  bool follows_key_ = options_.expectation && options_.expectation->key && !options_.partition;

  std::int64_t added_ = 0;
  std::deque<SubmittedBatch> submitted_;  // at least those that are not yet stored
  std::int64_t batches_submitted_ = 0;
  std::atomic<std::int64_t> batches_stored_ = 0;
  std::atomic<std::int64_t> stored_ = 0;
  std::deque<PartitionId> unreceipted_;  // for each record, in the order of adding
  std::map<PartitionId, std::deque<OffsetRange>> appended_;
  std::vector<Receipt> receipts_;

  BatchPipeline pipeline_;  // last, so that its threads end first
};

}  // namespace

std::unique_ptr<Sink> open_directory_sink(const LogDirectory& directory, std::string_view topic,
                                          const SinkOptions& options) {
  if (const std::optional<Topic> found = Topic::find(directory, topic)) {
    return std::make_unique<DirectorySink>(*found, options);
  }
  directory.check_writable();
  if (!options.create_partitions) {
    return std::make_unique<DirectorySink>(Topic::open(directory, topic), options);
  }
  const NewTopic wanted{.partitions = *options.create_partitions};
  if (options.partition >= wanted.partitions) {
    throw no_such_partition_in_new_topic(topic, directory.path().native(), *options.partition);
  }
  if (options.expectation) check_holds_for_new_topic(topic, *options.expectation);
  return std::make_unique<DirectorySink>(create_topic(directory, topic, wanted, IfExists::open),
                                         options);
}

}  // namespace bark
