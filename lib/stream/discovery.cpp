#include "stream/discovery.hpp"

#include <algorithm>
#include <utility>

#include "base/quote.hpp"

namespace bark {

std::vector<PartitionName> PartitionDiscovery::find_at_launch(IfMissing if_missing,
                                                              const std::optional<Position>& from,
                                                              const std::optional<Position>& to) {
  return keep_new(selection_.partitions_in(source_, if_missing, from, to));
}

bool PartitionDiscovery::may_have_changed() {
  const bool may_have_changed = selection_.may_have_changed(source_);
  return std::exchange(must_rescan_, false) || may_have_changed;
}

std::vector<PartitionName> PartitionDiscovery::find_new() {
  return keep_new(selection_.partitions_in(source_, IfMissing::ignore));
}

std::vector<PartitionName> PartitionDiscovery::keep_new(std::vector<PartitionName> names) {
  std::erase_if(
      names, [&](const PartitionName& name) { return !known_[name.topic].insert(name.id).second; });
  for (const PartitionName& name : names) deleted_.forget(name.topic);
  return names;
}

Duration PartitionDiscovery::rescan_interval() const {
  return Duration(missing_topics().empty() ? 1000 : 100);
}

void PartitionDiscovery::forget(const std::string& topic, std::optional<PartitionId> id) {
  if (id) {
    known_[topic].erase(*id);
  } else {
    known_[topic].clear();
  }
  must_rescan_ = true;
}

// A glob is missing only until some topic has been found.
std::vector<std::string> PartitionDiscovery::missing_topics() const {
  std::vector<std::string> missing = selection_.topics;
  std::erase_if(missing, [&](const std::string& topic) {
    return is_glob(topic) ? !known_.empty() : known_.contains(topic);
  });
  return missing;
}

void PartitionDiscovery::note_missing_topics() const {
  for (const std::string& topic : missing_topics()) {
    source_.context().reporter.note(
        format("waiting for topic {} to appear in {}", quote(topic), source_.name()));
  }
}

void PartitionDiscovery::check_topics_exist() const {
  if (missing_topics().empty()) return;
  static_cast<void>(selection_.partitions_in(source_, IfMissing::fail));
}

}  // namespace bark
