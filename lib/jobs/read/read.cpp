#include "jobs/read/read.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/units.hpp"
#include "jobs/read/follow_pace.hpp"
#include "jobs/read/plan.hpp"
#include "process/signals.hpp"
#include "stream/merge.hpp"

namespace bark {
namespace {

constexpr Duration glance_interval{50};
constexpr Duration rescan_interval{1000};
constexpr Duration topic_wait_interval{100};

class Discard final : public Receiver {
 public:
  void receive(std::string_view /*topic*/, Records /*records*/) override {}
  void flush() override {}
};

class Reading {
 public:
  Reading(Source& source, const ReadOptions& options, Receiver& receiver, Reporter& reporter)
      : source_(source),
        options_(options),
        receiver_(receiver),
        reporter_(reporter),
        plan_(source, options, reporter, [this] { glance_around(); }) {}
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading() { readers_.clear(); }  // before the plan, whose logs they read

  // Returns how many records it handed out.
  std::int64_t run() {
    plan_.keep_newest();
    hand_out(start_readers());
    end_progress();
    if (options_.at_end == AtEnd::follow) follow();
    receiver_.flush();
    return handed_out_;
  }

  std::int64_t count() {
    std::int64_t count = 0;
    for (const ReadPlan::Part& part : plan_.parts()) {
      count += count_matches(*part.log, part.range, plan_.rules());
    }
    return std::min(count, options_.newest.value_or(count));
  }

 private:
  [[nodiscard]] bool is_done() const {
    return stop_requested() || (options_.limit && handed_out_ >= *options_.limit);
  }

  // For the plan's parts that have none yet.
  std::vector<FilteredReader*> start_readers() {
    std::vector<FilteredReader*> started;
    while (readers_.size() < plan_.parts().size()) {
      const ReadPlan::Part& part = plan_.parts()[readers_.size()];
      if (options_.at_end == AtEnd::follow) source_.watch(*part.log, readers_.size());
      started.push_back(
          readers_
              .emplace_back(std::make_unique<FilteredReader>(*part.log, plan_.rules(), part.range))
              .get());
    }
    return started;
  }

  void hand_out(const std::vector<FilteredReader*>& readers) {
    if (is_done()) return;
    Merge merge(readers);
    while (const std::optional<Run> run = merge.next()) {
      Records records = run->records;
      if (options_.limit) {
        records = records.first(std::min(std::ssize(records), *options_.limit - handed_out_));
      }
      if (options_.speed) {
        hand_out_in_time(run->topic, records, *options_.speed);
      } else if (!records.empty()) {
        receiver_.receive(run->topic, records);
      }
      handed_out_ += std::ssize(records);
      if (is_done()) return;
      if (++runs_ % 16 == 0) glance_around();
    }
    if (readers_.size() <= most_open_readers()) return;
    for (FilteredReader* reader : readers) reader->rest_at(reader->position());
  }

  void hand_out_in_time(std::string_view topic, Records records, double speed) {
    constexpr double longest_wait_ms = 1e12;
    for (const Record& record : records) {
      if (!first_record_ && record.timestamp.value >= 0) {
        first_record_ = {record.timestamp, Clock::now()};
      }
      if (first_record_ && record.timestamp > first_record_->first) {
        const std::chrono::duration<double, std::milli> wait(std::min(
            static_cast<double>(record.timestamp - first_record_->first) / speed, longest_wait_ms));
        const auto due = first_record_->second + std::chrono::ceil<Clock::duration>(wait);
        if (Clock::now() < due) receiver_.flush();
        while (Clock::now() < due && !stop_requested()) sleep_until(due, options_.output);
      }
      receiver_.receive(topic, {&record, 1});
    }
  }

  // In a long search, matches should show, and a reader that has left should end it.
  void glance_around() {
    const Clock::time_point now = Clock::now();
    if (now < next_glance_) return;
    next_glance_ = now + glance_interval;
    receiver_.flush();
    sleep_until(now, options_.output);
    throw_if_stopped();
    if (readers_.empty() || options_.speed || caught_up_) return;
    std::int64_t done = 0;
    std::int64_t total = 0;
    for (std::size_t index = 0; index < readers_.size(); ++index) {
      const OffsetRange range = plan_.parts()[index].range;
      done += std::min(readers_[index]->position(), range.end) - range.begin;
      total += range.end - range.begin;
    }
    reporter_.progress("reading", done, total);
  }

  void end_progress() {
    caught_up_ = true;
    reporter_.progress("reading", 1, 1);
  }

  void follow() {
    FollowPace pace;
    Clock::time_point last_record = Clock::now();
    Clock::time_point next_rescan = last_record + topic_wait_interval;
    while (!is_done()) {
      receiver_.flush();
      if (options_.filter_check) options_.filter_check->report_so_far();
      const Clock::time_point give_up =
          options_.timeout ? last_record + *options_.timeout : Clock::time_point::max();
      pace.nap_if_busy(options_.output);
      Changes changes = source_.wait(std::min(next_rescan, give_up), options_.output);
      const Clock::time_point now = Clock::now();
      const bool was_woken = !changes.tokens.empty();
      if (now >= std::min(next_rescan, give_up)) {
        plan_.add_new_partitions();
        next_rescan = now + (plan_.awaits_topic() ? topic_wait_interval : rescan_interval);
        source_.add_rechecks(changes);
        changes.unknown = changes.unknown || now >= give_up;
      }
      const std::int64_t before = handed_out_;
      hand_out(grown_readers(changes));
      close_deleted(changes.tokens);
      if (handed_out_ > before) {
        last_record = Clock::now();
      } else if (now >= give_up) {
        return time_out();
      }
      if (was_woken) pace.note_wake();
    }
  }

  std::vector<FilteredReader*> grown_readers(Changes& changes) {
    if (changes.unknown) {
      changes.tokens.resize(readers_.size());
      for (std::size_t index = 0; index < readers_.size(); ++index) changes.tokens[index] = index;
    }
    std::vector<FilteredReader*> grown;
    for (const std::size_t index : changes.tokens) {
      FilteredReader* reader = readers_[index].get();
      if (reader == nullptr) continue;
      reader->catch_up();
      if (reader->position() < reader->end()) grown.push_back(reader);
    }
    for (FilteredReader* reader : start_readers()) grown.push_back(reader);
    return grown;
  }

  void close_deleted(const std::vector<std::size_t>& indexes) {
    for (const std::size_t index : indexes) {
      if (!readers_[index] || !readers_[index]->is_deleted()) continue;
      readers_[index].reset();
      plan_.close(index);
    }
  }

  void time_out() {
    if (options_.filter_check) options_.filter_check->report();
    if (options_.limit) {
      fail(ErrorKind::timed_out, "timed out after {} of {}", handed_out_,
           format_count(*options_.limit, "record"));
    }
    if (plan_.awaits_topic()) {
      static_cast<void>(options_.selection.partitions_in(source_, IfMissing::fail));
    }
  }

  Source& source_;
  const ReadOptions& options_;
  Receiver& receiver_;
  Reporter& reporter_;
  Clock::time_point next_glance_ = Clock::now() + glance_interval;
  std::vector<std::unique_ptr<FilteredReader>> readers_;  // one for each open part of the plan
  bool caught_up_ = false;
  ReadPlan plan_;
  std::int64_t handed_out_ = 0;
  std::int64_t runs_ = 0;
  std::optional<std::pair<Timestamp, Clock::time_point>> first_record_;
};

}  // namespace

void read_records(Source& source, const ReadOptions& options, Receiver& receiver,
                  Reporter& reporter) {
  Reading(source, options, receiver, reporter).run();
  if (options.filter_check) options.filter_check->report();
}

std::int64_t count_records(Source& source, const ReadOptions& options, Reporter& reporter) {
  const std::int64_t count = count_part_of_job(source, options, reporter);
  if (options.filter_check) options.filter_check->report();
  return count;
}

std::int64_t count_part_of_job(Source& source, const ReadOptions& options, Reporter& reporter) {
  Discard discard;
  Reading reading(source, options, discard, reporter);
  const bool by_index =
      options.at_end == AtEnd::stop && !options.limit && !Filter(options.filter).tests_content();
  return by_index ? reading.count() : reading.run();
}

}  // namespace bark
