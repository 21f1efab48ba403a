#include "append/many_topics_sink.hpp"

#include <deque>
#include <map>

#include "base/quote.hpp"

namespace bark {
namespace {

class ManyTopicsSink final : public Sink {
 public:
  ManyTopicsSink(const std::string& topic, const SinkOptions& options, SinkOpener open)
      : open_(std::move(open)),
        wants_receipts_(options.receipts),
        own_(&member_for(topic)),
        selected_(own_),
        limits_(limits_for_many_topics(own_->sink->limits())) {}

  [[nodiscard]] const SinkLimits& limits() const override { return limits_; }
  [[nodiscard]] SinkTopic topic() const override { return own_->sink->topic(); }

  void select_topic(std::string_view name) override {
    selected_ = name.empty() ? own_ : &member_for(name);
  }

  std::optional<Refusal> add(Records records) override {
    constexpr std::size_t max_runs = 256 * kib;
    if (runs_.size() >= max_runs) flush();
    if (runs_.empty() || runs_.back().member != selected_) runs_.push_back({selected_});
    selected_->is_dirty = true;
    runs_.back().records += std::ssize(records);  // after a throw, some may be stored
    std::optional<Refusal> refusal = attempt([&] { return selected_->sink->add(records); });
    if (refusal) runs_.back().records -= std::ssize(records.subspan(refusal->index));
    return refusal;
  }

  void flush() override {
    for (auto& entry : members_) {
      if (entry.second.is_dirty) attempt([&] { entry.second.sink->flush(); });
    }
    for (; !runs_.empty(); runs_.pop_front()) {
      const Run& run = runs_.front();
      run.member->flushed += run.records;
      flushed_ += run.records;
      if (wants_receipts_) unsynced_runs_.push_back(run);
    }
  }

  void sync() override {
    if (!failed_) flush();
    for (auto& entry : members_) {
      Member& member = entry.second;
      if (!member.is_dirty) continue;
      attempt([&] { member.sink->sync(); });
      member.is_dirty = false;
      const std::vector<Receipt> receipts = member.sink->take_receipts();
      member.receipts.insert(member.receipts.end(), receipts.begin(), receipts.end());
    }
    for (const Run& run : std::exchange(unsynced_runs_, {})) {
      std::deque<Receipt>& from = run.member->receipts;
      receipts_.insert(receipts_.end(), from.begin(), from.begin() + run.records);
      from.erase(from.begin(), from.begin() + run.records);
    }
  }

  std::vector<Receipt> take_receipts() override { return std::exchange(receipts_, {}); }

  [[nodiscard]] std::int64_t stored() const override {
    std::int64_t total = 0;
    for (const auto& [name, member] : members_) total += member.sink->stored();
    return total;
  }

  [[nodiscard]] std::int64_t stored_prefix() const override {
    std::int64_t prefix = flushed_;
    std::map<const Member*, std::int64_t> left;  // of each member's stored prefix
    for (const Run& run : runs_) {
      const auto [found, is_new] = left.try_emplace(run.member);
      if (is_new) found->second = run.member->sink->stored_prefix() - run.member->flushed;
      if (found->second < run.records) return prefix + found->second;
      found->second -= run.records;
      prefix += run.records;
    }
    return prefix;
  }

 private:
  struct Member {
    std::unique_ptr<Sink> sink;
    std::int64_t flushed = 0;
    bool is_dirty = false;  // it has records that are not synced
    std::deque<Receipt> receipts;
  };
  // Consecutive records that went to one topic.
  struct Run {
    Member* member = nullptr;
    std::int64_t records = 0;
  };

  Member& member_for(std::string_view name) {
    if (const auto found = members_.find(name); found != members_.end()) return found->second;
    check_room_for_topic(members_.size(), name);
    return members_.emplace(name, Member{open_(name)}).first->second;
  }

  template <class Call>
  std::invoke_result_t<Call> attempt(Call call) try {
    return call();
  } catch (...) {
    failed_ = true;
    throw;
  }

  SinkOpener open_;
  bool wants_receipts_;
  std::map<std::string, Member, std::less<>> members_;
  Member* own_;
  Member* selected_;
  SinkLimits limits_;
  std::deque<Run> runs_;  // since the last flush
  std::vector<Run> unsynced_runs_;
  std::int64_t flushed_ = 0;
  bool failed_ = false;
  std::vector<Receipt> receipts_;
};

}  // namespace

std::unique_ptr<Sink> open_many_topics_sink(const std::string& topic, const SinkOptions& options,
                                            SinkOpener open) {
  return std::make_unique<ManyTopicsSink>(topic, options, std::move(open));
}

SinkLimits limits_for_many_topics(SinkLimits own) {
  own.record_bytes = std::max(own.record_bytes, SinkLimits().record_bytes);
  return own;
}

void check_room_for_topic(std::size_t open, std::string_view name) {
  if (open < max_sink_topics) return;
  fail(ErrorKind::bad_input, "cannot write to {}: one run can write to at most {} topics",
       quote(name), max_sink_topics);
}

}  // namespace bark
