#include <algorithm>

#include "jobs/consume/consume.hpp"
#include "jobs/read/plan.hpp"

namespace bark {
namespace {

// Presents a ReadPlan as a group of one member, which owns every partition and stores no commits.
class SoleMembership final : public Membership {
 public:
  SoleMembership(Source& source, const ReadOptions& options)
      : Membership(source.context()),
        source_(source),
        follows_(options.follows()),
        plan_(source, options, {}) {}

  [[nodiscard]] const ReadPlan& plan() const { return plan_; }

  Rebalance rebalance() override {
    if (follows_ && Clock::now() >= next_rescan_) {
      plan_.add_new_partitions();
      next_rescan_ = Clock::now() + plan_.discovery().rescan_interval();
    }
    Rebalance change;
    for (; assigned_ < plan_.parts().size(); ++assigned_) {
      const LogRange& part = plan_.parts()[assigned_];
      change.assigned.push_back({.id = assigned_,
                                 .log = part.log.get(),
                                 .from = part.range.begin,
                                 .until = follows_ ? Offset::max() : part.range.end,
                                 .resumes = false});  // the plan has already warned
    }
    return change;
  }

  void commit(std::span<const Progress> /*progress*/) override {}
  // A follower releases only the partitions of a deleted topic.
  void release(AssignmentId id) override {
    if (follows_) plan_.close(id);
  }
  void end_early(AssignmentId /*id*/, Offset /*until*/) override {}
  std::string load_deliveries(AssignmentId /*id*/) override { return ""; }
  void store_deliveries(const Progress& /*progress*/, const std::string& /*words*/) override {}
  bool drop_deleted(const PartitionLog& log) override { return plan_.rules().on_deleted(log); }
  bool is_done() override { return !follows_; }
  void check_topics_exist() override { plan_.discovery().check_topics_exist(); }

  Wait prepare_wait() override {
    Wait wait = source_.prepare_wait();
    if (follows_) wait.deadline = std::min(wait.deadline, next_rescan_);
    return wait;
  }
  Changes collect_changes(bool is_readable) override {
    return source_.collect_changes(is_readable);
  }
  void add_rechecks(Changes& changes) override { source_.add_rechecks(changes); }

 private:
  Source& source_;
  bool follows_;
  ReadPlan plan_;
  std::size_t assigned_ = 0;
  Clock::time_point next_rescan_;
};

}  // namespace

void consume_alone(Source& source, const ReadOptions& options, Delivery& delivery) {
  SoleMembership membership(source, options);
  ReadOptions with_times = options;
  with_times.filter = membership.plan().rules().filter.options();
  with_times.to.reset();  // the plan has applied it
  consume(membership, with_times, delivery);
}

}  // namespace bark
