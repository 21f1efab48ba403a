// SimulatedDisk's fault injection.
#include <cerrno>

#include "support/simulated_disk.hpp"

namespace bark {

void SimulatedDisk::arm(Plan plan) {
  const Guard guard(mutex_);
  plan_ = std::move(plan);
  calls_ = 0;
}

std::optional<std::string> SimulatedDisk::disarm() {
  const Guard guard(mutex_);
  if (plan_ && plan_->fault == Fault::disk_full) capacity_.reset();
  plan_.reset();
  dead_ = next_write_fails_ = false;
  for (auto& [number, handle] : handles_) handle.is_victims = false;
  return std::exchange(struck_, {});
}

bool SimulatedDisk::victim_is_dead() const {
  const Guard guard(mutex_);
  return dead_;
}

void SimulatedDisk::cut_power(Loss loss) {
  const Guard guard(mutex_);
  lose_power(loss);
}

void SimulatedDisk::sync_everything() {
  const Guard guard(mutex_);
  image_.sync_everything();
}

void SimulatedDisk::set_free_space(std::optional<std::int64_t> bytes) {
  const Guard guard(mutex_);
  capacity_.reset();
  if (bytes) capacity_ = image_.used_bytes() + *bytes;
}

void SimulatedDisk::set_network_filesystem(std::string name) {
  const Guard guard(mutex_);
  network_ = std::move(name);
}

void SimulatedDisk::lose_power(Loss loss) {
  handles_.clear();
  image_.cut_power(loss, random_);
  ++boots_;
  lock_freed_.notify_all();
}

bool SimulatedDisk::strikes(Effect effect, std::string_view verb, const Path& path) {
  if (!plan_ || struck_) return false;
  const Fault fault = plan_->fault;
  const bool needs_write = fault == Fault::short_write || fault == Fault::pause_in_write;
  const bool needs_change =
      fault == Fault::disk_full || fault == Fault::kill || fault == Fault::power_cut;
  if ((needs_write && effect != Effect::writes) || (needs_change && effect == Effect::looks)) {
    return false;
  }
  if (calls_++ != plan_->call) return false;
  struck_ = std::string(verb) + " " + path.native();
  return true;
}

int SimulatedDisk::lasting_error() const {
  return dead_ || (plan_ && struck_ && plan_->fault == Fault::fail_from_then) ? -EIO : 0;
}

int SimulatedDisk::enter(Guard& guard, Effect effect, std::string_view verb, const Path& path) {
  return strikes(effect, verb, path) ? suffer(guard) : lasting_error();
}

int SimulatedDisk::enter(Guard& guard, Effect effect, std::string_view verb, int handle) {
  if (!handles_.contains(handle)) return -EIO;
  const int error = enter(guard, effect, verb, handles_.at(handle).path);
  return handles_.contains(handle) ? error : -EIO;
}

int SimulatedDisk::suffer(Guard& guard) {
  const Plan plan = plan_.value_or(Plan{});
  switch (plan.fault) {
    case Fault::fail_once:
    case Fault::fail_from_then:
      return -EIO;
    case Fault::short_write:
      next_write_fails_ = true;
      return 0;
    case Fault::disk_full:
      capacity_ = image_.used_bytes() + (random_.one_in(2) ? 0 : random_.between(1, 60));
      return 0;
    case Fault::kill:
      std::erase_if(handles_, [](const auto& entry) { return entry.second.is_victims; });
      lock_freed_.notify_all();
      break;
    case Fault::power_cut:
      lose_power(plan.loss);
      break;
    case Fault::pause:
    case Fault::pause_in_write:
      paused_ = true;
      guard.unlock();
      plan.meanwhile();
      guard.lock();
      paused_ = false;
      return 0;
  }
  dead_ = true;
  return -EIO;
}

std::int64_t SimulatedDisk::suffer_in_write(Guard& guard, int handle, std::string_view bytes,
                                            std::int64_t position) {
  const Fault fault = plan_.value_or(Plan{}).fault;
  std::int64_t part = 0;
  if (fault == Fault::short_write || fault == Fault::pause_in_write) {
    part = (std::ssize(bytes) + 1) / 2;
  } else if (fault == Fault::kill && random_.one_in(2)) {
    // Near the start, where a padded block has its content.
    part = random_.between(0, std::min<std::int64_t>(std::ssize(bytes), 300));
  }
  const std::int64_t done = part > 0 ? store(handle, bytes.substr(0, part), position) : 0;
  if (const int error = suffer(guard)) return error;
  return part > 0 ? done : store(handle, bytes, position);
}

}  // namespace bark
