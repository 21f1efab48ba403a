#pragma once

#include <functional>
#include <map>

#include "jobs/produce/item_tracker.hpp"

namespace bark {

// Collects the positions of followed files, until the sink takes them with its records.
class FollowTracker final : public ItemTracker {
 public:
  // How much of the file that is being read is in the sink.
  struct Progress {
    std::int64_t line = 0;  // the first that is not
    std::optional<Timestamp> last_time;
    bool has_items = false;
  };

  // Brackets the reading of one file. `on_progress` is to call set(), and end_file() calls it too.
  void begin_file(std::int64_t line, std::function<void(const Progress&)> on_progress);
  void end_file();
  void set(const std::string& name, std::string value) { moved_[name] = std::move(value); }
  [[nodiscard]] const Progress& progress() const { return progress_; }

  void pass(const Record& /*record*/, std::string_view /*topic*/) override {
    progress_.has_items = true;
  }
  void pass(const BadLine& /*bad*/) override { progress_.has_items = true; }
  void begin_add(Records records, std::span<const Piece> pieces, std::string_view topic) override;
  void end_add(std::size_t accepted) override;
  void reach(std::int64_t line) override { progress_.line = line; }

  [[nodiscard]] std::vector<NamedPosition> positions_before(std::size_t index) override;
  [[nodiscard]] std::vector<NamedPosition> positions_without_records() override {
    return positions_before(0);
  }

 private:
  void pass_added(std::size_t count);

  std::function<void(const Progress&)> on_progress_;
  Progress progress_;
  Records adding_;
  std::span<const Piece> pieces_;
  std::map<std::string, std::string> moved_;
};

}  // namespace bark
