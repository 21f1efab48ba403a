#include "support/sweep.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "support/checks.hpp"
#include "support/simulated_disk.hpp"

namespace bark {
namespace {

constexpr std::array<std::string_view, 8> fault_names{
    "a failure", "lasting failure", "a short write", "a full disk",
    "a kill",    "a power cut",     "a pause",       "a pause in mid-write"};
constexpr std::array<std::string_view, 3> loss_names{"dropped", "zeroed", "scrambled"};

std::string describe_plan(const Plan& plan, const std::optional<std::string>& call) {
  std::string text(fault_names.at(static_cast<std::size_t>(plan.fault)));
  if (plan.fault == Fault::power_cut) {
    text += format(" ({})", loss_names.at(static_cast<std::size_t>(plan.loss)));
  }
  return format("{} at call {} ({})", text, plan.call, call.value_or("after the end"));
}

int setting(const char* name) {
  const char* given = std::getenv(name);
  return given == nullptr ? 1 : std::stoi(given);
}

struct Trial {
  Plan plan;
  bool then_power_cut = false;
  std::optional<Plan> in_recovery;
};

class Sweeper {
 public:
  explicit Sweeper(const Scenario& scenario) : scenario_(scenario) {}

  void sweep(const Trial& first) {
    const bool is_crash = first.plan.fault == Fault::kill || first.plan.fault == Fault::power_cut;
    Trial trial = first;
    for (trial.plan.call += next_start();; trial.plan.call += stride_) {
      const std::uint64_t seed = seeds_.next();
      if (!run(trial, seed)) return;
      const int every = scenario_.recover && is_crash ? scenario_.cut_recovery_every : 0;
      if (every > 0 && crashes_++ % every == 0) sweep_recovery(trial, seed);
    }
  }

  void sweep_followed_by(const std::vector<NamedStep>& others) {
    for (const NamedStep& other : others) {
      Plan plan{.fault = Fault::kill};
      for (plan.call += next_start(); run_followed_by(plan, other);) plan.call += stride_;
    }
    const auto any = [&] { return others[seeds_.between(0, std::ssize(others) - 1)]; };
    for (const Fault fault : {Fault::power_cut, Fault::fail_once}) {
      Plan plan{.fault = fault};
      for (plan.call += next_start(); run_followed_by(plan, any());) plan.call += stride_;
    }
  }

  void print_counts() const {
    std::puts(format("sweep {}: {} failures, {} kills, {} power cuts, {} cut recoveries, {} pauses",
                     scenario_.name, failures_, kills_, power_cuts_, cut_recoveries_, pauses_)
                  .c_str());
  }

 private:
  // With a stride, successive sweeps take turns at the calls.
  int next_start() { return sweeps_++ % stride_; }

  void sweep_recovery(Trial trial, std::uint64_t seed) {
    trial.in_recovery = {.fault = seeds_.one_in(2) ? Fault::kill : Fault::power_cut};
    while (run(trial, seed)) ++trial.in_recovery->call;
  }

  // Returns false if the trial's last fault was planned for a call that never came.
  bool run(const Trial& trial, std::uint64_t seed) {
    SimulatedDisk disk(seed);
    std::string story = scenario_.name + ": ";
    INFO(story);
    scenario_.set_up();
    bool struck = run_victim(trial.plan, scenario_.act, story);
    if (trial.then_power_cut) cut_power(Loss::scrambled, story);
    if (trial.in_recovery) struck = run_victim(*trial.in_recovery, scenario_.recover, story);
    if (struck) count(trial);
    recover_and_check(story);
    cut_power(Loss::dropped, story);
    recover_and_check(story);
    return struck;
  }

  bool run_followed_by(const Plan& plan, const NamedStep& other) {
    SimulatedDisk disk(seeds_.next());
    std::string story = scenario_.name + ": ";
    INFO(story);
    scenario_.set_up();
    const bool struck = run_victim(plan, scenario_.act, story);
    if (struck) count({.plan = plan});
    const std::optional<Error> error = error_of([&] {
      story += format("then {}; ", other.name);
      other.run();
      if (seeds_.one_in(4)) cut_power(Loss::scrambled, story);
      story += "then the check; ";
      scenario_.check();
    });
    if (error) FAIL(std::string(error->what()));
    return struck;
  }

  static bool run_victim(const Plan& plan, const std::function<void()>& work, std::string& story) {
    simulated_disk().arm(plan);
    const std::optional<Error> error = error_of(work);
    const bool died = simulated_disk().victim_is_dead();
    const std::optional<std::string> call = simulated_disk().disarm();
    story += describe_plan(plan, call) + "; ";
    if (error && !died) {
      story += format("it said \"{}\"; ", error->what());
      const bool had_cause = call && !plan.meanwhile && error->kind() != ErrorKind::damaged;
      REQUIRE_MESSAGE(had_cause, "nothing that happened explains that error");
    }
    return call.has_value();
  }

  static void cut_power(Loss loss, std::string& story) {
    simulated_disk().cut_power(loss);
    story += "then a power cut; ";
  }

  void recover_and_check(std::string& story) const {
    const std::optional<Error> error = error_of([&] {
      if (scenario_.recover) scenario_.recover();
      story += "then the check; ";
      scenario_.check();
    });
    if (error) FAIL(std::string(error->what()));
  }

  void count(const Trial& trial) {
    if (trial.in_recovery) {
      ++cut_recoveries_;
    } else if (trial.plan.meanwhile) {
      ++pauses_;
    } else if (trial.plan.fault == Fault::power_cut || trial.then_power_cut) {
      ++power_cuts_;
    } else {
      ++(trial.plan.fault == Fault::kill ? kills_ : failures_);
    }
  }

  const Scenario& scenario_;
  Random seeds_;
  int stride_ = setting("BARK_SWEEP_STRIDE");
  int sweeps_ = 0;
  int crashes_ = 0;
  int failures_ = 0;
  int kills_ = 0;
  int power_cuts_ = 0;
  int cut_recoveries_ = 0;
  int pauses_ = 0;
};

int sweep_rounds() { return setting("BARK_SWEEP_ROUNDS"); }

}  // namespace

void sweep_faults(const Scenario& scenario) {
  Sweeper sweeper(scenario);
  for (int round = 0; round < sweep_rounds(); ++round) {
    for (const Fault fault : scenario.faults) {
      sweeper.sweep({.plan = {.fault = fault}});
      if (fault == Fault::kill) {
        sweeper.sweep({.plan = {.fault = fault}, .then_power_cut = true});
      } else if (fault == Fault::power_cut) {
        sweeper.sweep({.plan = {.fault = fault, .loss = Loss::dropped}});
        sweeper.sweep({.plan = {.fault = fault, .loss = Loss::zeroed}});
      }
    }
  }
  sweeper.print_counts();
}

void sweep_followed_by(const Scenario& scenario, const std::vector<NamedStep>& others) {
  Sweeper sweeper(scenario);
  for (int round = 0; round < sweep_rounds(); ++round) sweeper.sweep_followed_by(others);
  sweeper.print_counts();
}

void sweep_pauses(const Scenario& scenario, const std::function<void()>& meanwhile) {
  // It runs inside a call of the disk, which must not throw.
  const auto guarded = [&] {
    try {
      meanwhile();
    } catch (const Error& error) {
      FAIL_CHECK("the other actor failed: " << std::string(error.what()));
    }
  };
  Sweeper sweeper(scenario);
  for (const Fault fault : {Fault::pause, Fault::pause_in_write}) {
    sweeper.sweep({.plan = {.fault = fault, .meanwhile = guarded}});
  }
  sweeper.print_counts();
}

SimulatedDisk& simulated_disk() { return dynamic_cast<SimulatedDisk&>(*simulated_context().disk); }

}  // namespace bark
