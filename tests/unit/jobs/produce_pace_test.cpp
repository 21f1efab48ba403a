#include "base/limits.hpp"
#include "jobs/produce/pace.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

using namespace std::chrono_literals;
using PaceAction = ProducePace::Action;

constexpr Clock::time_point pace_start{1h};

bool plans(const ProducePace& pace, Supply supply, PaceAction action, Clock::duration after) {
  const std::optional<ProducePace::Plan> plan = pace.plan(supply);
  return plan && plan->action == action && plan->when == pace_start + after;
}

ProducePace pace_after_a_flush(Durability durability, std::optional<Duration> linger) {
  ProducePace pace(durability, linger);
  pace.note_read(10, pace_start);
  pace.note_done(PaceAction::flush, pace_start);
  return pace;
}

TEST_CASE("the first record after a quiet spell goes at once") {
  ProducePace fresh(Durability::synced, 500ms);
  CHECK(!fresh.plan(Supply::dry));
  fresh.note_read(10, pace_start);
  CHECK(plans(fresh, Supply::dry, PaceAction::flush, 0s));

  ProducePace pace = pace_after_a_flush(Durability::synced, std::nullopt);
  pace.note_read(10, pace_start + 2ms);
  CHECK(pace.plan(Supply::dry).value().when <= pace_start + 2ms);
}

TEST_CASE("a trickle waits for company: briefly, or as long as the user chose") {
  ProducePace usual = pace_after_a_flush(Durability::synced, std::nullopt);
  usual.note_read(10, pace_start + 100us);
  CHECK(plans(usual, Supply::dry, PaceAction::flush, 500us));

  ProducePace patient = pace_after_a_flush(Durability::synced, 300ms);
  patient.note_read(10, pace_start + 100us);
  CHECK(plans(patient, Supply::dry, PaceAction::flush, 300ms));
}

TEST_CASE("a fast pipe is flushed when it pauses, and at the latest after the linger") {
  ProducePace pace(Durability::synced, std::nullopt);
  pace.note_read(64 * kib, pace_start);
  CHECK(plans(pace, Supply::dry, PaceAction::flush, 500us));
  pace.note_read(64 * kib, pace_start + 4900us);
  CHECK(plans(pace, Supply::dry, PaceAction::flush, 5ms));
  CHECK(plans(pace, Supply::flowing, PaceAction::flush, 5ms));
}

TEST_CASE("a sync comes when input goes idle, and at least once a second") {
  ProducePace pace = pace_after_a_flush(Durability::synced, 1h);
  CHECK(plans(pace, Supply::dry, PaceAction::sync, 50ms));
  pace.note_read(10, pace_start + 10ms);
  for (const Supply supply : {Supply::file, Supply::flowing, Supply::dry}) {
    CHECK(plans(pace, supply, PaceAction::sync, 1s));
  }
  pace.note_done(PaceAction::sync, pace_start + 1s);
  CHECK(!pace.plan(Supply::dry));
  CHECK(!pace_after_a_flush(Durability::none, std::nullopt).plan(Supply::dry));
}

TEST_CASE("whoever waits for a receipt does not pay the linger") {
  ProducePace pace = pace_after_a_flush(Durability::receipts, 1h);
  pace.note_read(10, pace_start + 1us);
  CHECK(plans(pace, Supply::dry, PaceAction::sync, 1us));
}

}  // namespace
}  // namespace bark
