#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "audit/activity.hpp"
#include "cli/terminal.hpp"

namespace bark {

// Lays out the latest sample as two tables, with a sparkline of each topic's earlier rates.
class Dashboard {
 public:
  explicit Dashboard(std::string title) : title_(std::move(title)) {}

  void add(Activity activity);
  // The lines fit the terminal. If some rows do not, it shows the busiest topics and the groups
  // that are furthest behind.
  [[nodiscard]] std::vector<std::string> lines(const Terminal& terminal) const;

 private:
  [[nodiscard]] std::vector<std::string> topic_lines(const Terminal& terminal,
                                                     std::size_t height) const;
  [[nodiscard]] std::vector<std::string> group_lines(const Terminal& terminal,
                                                     std::size_t height) const;

  std::string title_;
  Activity activity_;
  std::map<std::string, std::deque<double>> rates_;  // records a second, by topic, oldest first
};

}  // namespace bark
