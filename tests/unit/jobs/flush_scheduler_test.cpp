#include "jobs/produce/flush_scheduler.hpp"

#include "base/limits.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

using namespace std::chrono_literals;
using ScheduledAction = FlushScheduler::Action;

constexpr Clock::time_point start_time{1h};

bool plans(const FlushScheduler& scheduler, InputReadiness input_state, ScheduledAction action,
           Clock::duration after) {
  const std::optional<FlushScheduler::Plan> plan = scheduler.plan(input_state);
  return plan && plan->action == action && plan->when == start_time + after;
}

FlushScheduler scheduler_after_a_flush(Durability durability, std::optional<Duration> linger) {
  FlushScheduler scheduler(durability, linger);
  scheduler.on_read(10, start_time);
  scheduler.on_done(ScheduledAction::flush, start_time);
  return scheduler;
}

TEST_CASE("the first record after idle input is flushed at once") {
  FlushScheduler fresh(Durability::synced, 500ms);
  CHECK(!fresh.plan(InputReadiness::idle));
  fresh.on_read(10, start_time);
  CHECK(plans(fresh, InputReadiness::idle, ScheduledAction::flush, 0s));

  FlushScheduler scheduler = scheduler_after_a_flush(Durability::synced, std::nullopt);
  scheduler.on_read(10, start_time + 2ms);
  CHECK(scheduler.plan(InputReadiness::idle).value().when <= start_time + 2ms);
}

TEST_CASE("slow input lingers briefly by default, or for the whole of an explicit linger") {
  FlushScheduler usual = scheduler_after_a_flush(Durability::synced, std::nullopt);
  usual.on_read(10, start_time + 100us);
  CHECK(plans(usual, InputReadiness::idle, ScheduledAction::flush, 500us));

  FlushScheduler lingering = scheduler_after_a_flush(Durability::synced, 300ms);
  lingering.on_read(10, start_time + 100us);
  CHECK(plans(lingering, InputReadiness::idle, ScheduledAction::flush, 300ms));
}

TEST_CASE("a fast pipe is flushed when it pauses, and at the latest after the linger") {
  FlushScheduler scheduler(Durability::synced, std::nullopt);
  scheduler.on_read(64 * kib, start_time);
  CHECK(plans(scheduler, InputReadiness::idle, ScheduledAction::flush, 500us));
  scheduler.on_read(64 * kib, start_time + 4900us);
  CHECK(plans(scheduler, InputReadiness::idle, ScheduledAction::flush, 5ms));
  CHECK(plans(scheduler, InputReadiness::readable, ScheduledAction::flush, 5ms));
}

TEST_CASE("a sync comes when input goes idle, and at least once a second") {
  FlushScheduler scheduler = scheduler_after_a_flush(Durability::synced, 1h);
  CHECK(plans(scheduler, InputReadiness::idle, ScheduledAction::sync, 50ms));
  scheduler.on_read(10, start_time + 10ms);
  for (const InputReadiness input_state :
       {InputReadiness::file, InputReadiness::readable, InputReadiness::idle}) {
    CHECK(plans(scheduler, input_state, ScheduledAction::sync, 1s));
  }
  scheduler.on_done(ScheduledAction::sync, start_time + 1s);
  CHECK(!scheduler.plan(InputReadiness::idle));
  CHECK(!scheduler_after_a_flush(Durability::none, std::nullopt).plan(InputReadiness::idle));
}

TEST_CASE("with receipts, idle input is synced without lingering") {
  FlushScheduler scheduler = scheduler_after_a_flush(Durability::receipts, 1h);
  scheduler.on_read(10, start_time + 1us);
  CHECK(plans(scheduler, InputReadiness::idle, ScheduledAction::sync, 1us));
}

}  // namespace
}  // namespace bark
