#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/simulated_disk.hpp"

// Runs a piece of work again and again on a new SimulatedDisk, with something going wrong at its
// first call, then at its second, and so on to its last.
//
//   History history;
//   sweep_faults({.name = "append",
//                 .set_up = [&] { history = {}; make_topic("t"); },
//                 .act = [&] { produce_values(history, "t", "victim", 3); },
//                 .recover = [&] { produce_values(history, "t", "next", 1); },
//                 .check = [&] { check_topic(history, "t"); }});
//
// A failure names the fault and the call. Check with REQUIRE, so that the first one ends the test.
// BARK_SWEEP_ROUNDS=N repeats each sweep with N seeds.
namespace bark {

struct Scenario {
  std::string name;
  // Runs with no faults. It starts each run, so it must also reset the other steps' state.
  std::function<void()> set_up;
  // The victim. After a fault it may throw any Error but ErrorKind::damaged; before, none. It opens
  // all that it uses, as a new process would.
  std::function<void()> act;
  // What the next process does, if anything. It runs more than once, and may be interrupted too.
  std::function<void()> recover;
  // Runs with no faults, after each recovery that was not interrupted.
  std::function<void()> check;

  std::vector<Fault> faults{Fault::fail_once, Fault::fail_from_then, Fault::short_write,
                            Fault::disk_full, Fault::kill,           Fault::power_cut};
  // After every so many crashes, recovery is cut at each of its own calls; 0 is never. That is
  // quadratic, so a long scenario wants a greater number.
  int cut_recovery_every = 4;
};

// For each fault and each call: set_up, act, recover, check; then a power cut, recover, check.
// A power cut is tried with each kind of Loss, and a kill also with a power cut right after it.
// Prints the counts, as "sweep NAME: ...".
void sweep_faults(const Scenario& scenario);

// For each call of `act`: set_up, act with `meanwhile` run just before that call, recover, check;
// and the same in the middle of each write. Nothing fails, and neither may throw. `act` is stopped
// meanwhile, so `meanwhile` must not wait for its locks.
void sweep_pauses(const Scenario& scenario, const std::function<void()>& meanwhile);

struct NamedStep {
  std::string name;
  std::function<void()> run;
};

// For each call at which `act` can be killed, and each of `others`: set_up, act, that other step,
// a power cut in one run of four, and check. The other step meets no fault, and must not throw. A
// power cut and a failure in place of the kill are tried at each call too, but with one other step,
// drawn at random. `recover` and `faults` are not used.
void sweep_followed_by(const Scenario& scenario, const std::vector<NamedStep>& others);

// The SimulatedDisk that serves simulated_context() just now.
[[nodiscard]] SimulatedDisk& simulated_disk();

}  // namespace bark
