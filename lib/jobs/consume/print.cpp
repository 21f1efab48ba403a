#include "jobs/consume/print.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include "jobs/consume/pipe_drain_tracker.hpp"
#include "process/signals.hpp"
#include "stream/merge.hpp"

namespace bark {
namespace {

constexpr Duration print_spell{10};
// Once asked to stop, we wait for a reader that reads, but not for long.
constexpr Duration stuck_reader_patience{1000};
constexpr Duration slow_reader_patience{5000};

class PrintDelivery final : public Delivery {
 public:
  PrintDelivery(Output& out, const Formatter& formatter)
      : out_(out), formatter_(formatter), uptake_(out) {}

  Step step(AssignedPartitions& shares, std::int64_t most) override {
    uptake_.look();
    if (!merge_) start_pass(shares);
    const bool had_pass = is_mid_pass();
    const Clock::time_point started = Clock::now();
    Step step;
    for (int runs = 1; step.records < most && has_run() && has_room(); ++runs) {
      step.records += print(std::min(std::ssize(run_.records), most - step.records));
      uptake_.flush_if_full();
      note_deliveries();
      if (runs % 16 == 0 && Clock::now() - started > print_spell) return {step.records, started};
    }
    flush();
    // A log may have grown during the pass that has just ended.
    const bool can_go_on = had_pass && (!merge_ || has_room());
    return {step.records, can_go_on ? started : uptake_.next_look()};
  }

  [[nodiscard]] bool is_mid_pass() const override { return merge_.has_value(); }

  void end_pass() override {
    merge_.reset();
    run_ = {};
    for (AssignedPartition* share : std::exchange(in_pass_, {}))
      share->reader.rest_at(share->given);
  }

  void flush() override {
    uptake_.flush();
    note_deliveries();
  }

  void finish() override {
    try {
      uptake_.flush();
      wait_for_reader();
    } catch (const Error&) {
      uptake_.look();
      note_deliveries();
      throw;
    }
    note_deliveries();
  }

 private:
  // Once the reader has taken the output up to `position`, the share is delivered up to `next`.
  struct Mark {
    std::int64_t position;
    Offset next;
    AssignedPartition* share;
  };

  [[nodiscard]] bool has_room() const { return uptake_.end() < uptake_.limit(); }

  void start_pass(AssignedPartitions& shares) {
    std::vector<FilteredReader*> readers;
    by_topic_.clear();
    for (auto& [id, share] : shares.all()) {
      share.catch_up();
      if (!share.has_backlog()) continue;
      const PartitionLog& log = share.reader.log();
      std::vector<AssignedPartition*>& of_topic = by_topic_[log.topic()];
      of_topic.resize(std::max<std::size_t>(of_topic.size(), log.id() + 1));
      of_topic[log.id()] = &share;
      in_pass_.push_back(&share);
      readers.push_back(&share.reader);
    }
    keeps_readers_open_ = shares.all().size() <= most_open_readers();
    if (!readers.empty()) merge_.emplace(readers);
  }

  // Ends the pass if there is none.
  bool has_run() {
    if (!merge_ || !run_.records.empty()) return merge_.has_value();
    if (const std::optional<Run> run = merge_->next()) {
      run_ = *run;
      return true;
    }
    for (AssignedPartition* share : in_pass_) {
      // Records that the filter dropped are delivered with the last one that it passed.
      if (share->given >= share->reader.position()) continue;
      share->given = share->reader.position();
      marks_.push_back({uptake_.end(), share->given, share});
    }
    if (keeps_readers_open_) in_pass_.clear();
    end_pass();
    return false;
  }

  // Up to `most` records of the run, as there is room. Says how many.
  std::int64_t print(std::int64_t most) {
    const std::vector<AssignedPartition*>& of_topic = by_topic_.find(run_.topic)->second;
    const std::optional<std::size_t> overhead = formatter_.plain_overhead();
    const std::int64_t limit = uptake_.limit();
    std::int64_t position = uptake_.end();
    std::int64_t count = 0;
    for (; count < most && position < limit; ++count) {
      const Record& record = run_.records[count];
      if (!overhead) {
        formatter_.append(run_.topic, {&record, 1}, out_.buffer());
        position = uptake_.end();
      } else if (record.value) {
        position += static_cast<std::int64_t>(record.value->size() + *overhead);
      }
      AssignedPartition* share = of_topic[record.partition];
      share->given = record.offset + 1;
      marks_.push_back({position, share->given, share});
    }
    if (overhead) formatter_.append(run_.topic, run_.records.first(count), out_.buffer());
    run_.records = run_.records.subspan(count);
    return count;
  }

  void note_deliveries() {
    const std::int64_t taken = uptake_.taken();
    for (; passed_ < marks_.size() && marks_[passed_].position <= taken; ++passed_) {
      marks_[passed_].share->delivered = marks_[passed_].next;
    }
    if (passed_ < marks_.size() - marks_.size() / 4) return;
    marks_.erase(marks_.begin(), marks_.begin() + static_cast<std::ptrdiff_t>(passed_));
    passed_ = 0;
  }

  void wait_for_reader() {
    while (uptake_.taken() < out_.written() && !stop_requested()) {
      sleep_until(uptake_.next_look(), &out_);
      uptake_.look();
    }
    const Clock::time_point latest = Clock::now() + slow_reader_patience;
    while (uptake_.taken() < out_.written() && !out_.reader_left() &&
           Clock::now() < std::min(latest, uptake_.last_movement() + stuck_reader_patience)) {
      std::this_thread::sleep_until(uptake_.next_look());
      uptake_.look();
    }
    uptake_.look();
  }

  Output& out_;
  const Formatter& formatter_;
  PipeDrainTracker uptake_;
  std::optional<Merge> merge_;
  Run run_;  // what is left of it
  std::vector<AssignedPartition*> in_pass_;
  std::map<std::string, std::vector<AssignedPartition*>, std::less<>>
      by_topic_;  // and by partition
  bool keeps_readers_open_ = true;
  std::vector<Mark> marks_;
  std::size_t passed_ = 0;  // how many of them are behind the reader
};

}  // namespace

std::unique_ptr<Delivery> deliver_to_output(Output& out, const Formatter& formatter) {
  return std::make_unique<PrintDelivery>(out, formatter);
}

}  // namespace bark
