#include "jobs/follow/follow_tracker.hpp"

#include <utility>

namespace bark {

void FollowTracker::begin_file(std::int64_t line,
                               std::function<void(const Progress&)> on_progress) {
  progress_ = {line};
  on_progress_ = std::move(on_progress);
}

void FollowTracker::end_file() { std::exchange(on_progress_, nullptr)(progress_); }

void FollowTracker::begin_add(Records records, std::span<const Piece> pieces,
                              std::string_view /*topic*/) {
  adding_ = records;
  pieces_ = pieces;
}

void FollowTracker::pass_added(std::size_t count) {
  if (count == 0) return;
  progress_.last_time = adding_[count - 1].timestamp;
  progress_.has_items = true;
  if (count < pieces_.size()) progress_.line = pieces_[count].line;
}

void FollowTracker::end_add(std::size_t accepted) { pass_added(accepted); }

std::vector<NamedPosition> FollowTracker::positions_before(std::size_t index) {
  pass_added(index);
  if (on_progress_) on_progress_(progress_);
  std::vector<NamedPosition> positions;
  for (auto& [name, value] : std::exchange(moved_, {})) {
    positions.push_back({name, std::move(value)});
  }
  return positions;
}

}  // namespace bark
