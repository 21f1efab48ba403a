#include "inspect_groups.hpp"

#include <algorithm>
#include <set>

namespace bark {
namespace {

GroupSummary summary_of_lags(const std::string& name, const std::vector<PartitionLag>& rows) {
  std::int64_t lag = 0;
  std::int64_t lost = 0;
  std::set<int> owners;
  std::optional<Timestamp> last_commit;
  for (const PartitionLag& row : rows) {
    lag += row.lag;
    lost += row.lost;
    if (row.position.owner) owners.insert(*row.position.owner);
    last_commit = std::max(last_commit, row.position.last_commit);
  }
  return {name, lag, lost, std::ssize(owners), last_commit};
}

}  // namespace

std::vector<GroupSummary> summarize_groups(const std::vector<Group>& groups, const Topic& topic) {
  std::vector<GroupSummary> summaries;
  for (const Group& group : groups) {
    try {
      const std::vector<PartitionLag> rows = group.describe(topic);
      if (!rows.empty()) summaries.push_back(summary_of_lags(group.name(), rows));
    } catch (const Error& error) {
      if (error.fault() != Fault::damaged) throw;
      topic.directory().reporter().warn(error.what());
      summaries.push_back({group.name()});
    }
  }
  return summaries;
}

}  // namespace bark
