#include <algorithm>

#include "jobs/consume/consume.hpp"
#include "jobs/read/plan.hpp"

namespace bark {
namespace {

// A group of one, which has every partition and forgets its commits.
class SoleMembership final : public Membership {
 public:
  SoleMembership(Source& source, const ReadOptions& options, Reporter& reporter)
      : source_(source), options_(options), plan_(source, options, reporter, {}) {}

  [[nodiscard]] const ReadPlan& plan() const { return plan_; }

  Rebalance rebalance() override {
    if (follows() && Clock::now() >= next_rescan_) {
      plan_.add_new_partitions();
      next_rescan_ = Clock::now() + Duration(plan_.awaits_topic() ? 100 : 1000);
    }
    Rebalance change;
    for (; granted_ < plan_.parts().size(); ++granted_) {
      const ReadPlan::Part& part = plan_.parts()[granted_];
      if (follows()) source_.watch(*part.log, granted_);
      change.granted.push_back({.id = granted_,
                                .log = part.log.get(),
                                .from = part.range.begin,
                                .until = follows() ? Offset::max() : part.range.end,
                                .resumes = false});  // the plan has given any warning
    }
    return change;
  }

  void commit(std::span<const Progress> /*progress*/) override {}
  // A follower releases only the partitions of a deleted topic.
  void release(AssignmentId id) override {
    if (follows()) plan_.close(id);
  }
  bool drop_deleted(const PartitionLog& log) override { return plan_.drop_deleted(log); }
  void add_rechecks(Changes& changes) override { source_.add_rechecks(changes); }
  bool is_done() override { return !follows(); }

  Changes wait(Clock::time_point deadline, const Output* output) override {
    return source_.wait(follows() ? std::min(deadline, next_rescan_) : deadline, output);
  }

  void check_topics_exist() override {
    if (!plan_.awaits_topic()) return;
    static_cast<void>(options_.selection.partitions_in(source_, IfMissing::fail));
  }

 private:
  [[nodiscard]] bool follows() const { return options_.at_end == AtEnd::follow; }

  Source& source_;
  const ReadOptions& options_;
  ReadPlan plan_;
  std::size_t granted_ = 0;
  Clock::time_point next_rescan_;
};

}  // namespace

void consume_alone(Source& source, const ReadOptions& options, Delivery& delivery,
                   Reporter& reporter) {
  SoleMembership membership(source, options, reporter);
  ReadOptions with_times = options;
  with_times.filter = membership.plan().rules().filter.options();
  consume(membership, with_times, delivery, reporter);
}

}  // namespace bark
