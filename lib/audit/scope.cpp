#include "audit/scope.hpp"

#include <algorithm>

#include "audit/verify.hpp"
#include "audit/verify_broker.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

// Here the end is that of the stored batches, since a broker may hold more than consumers can see.
std::optional<Offset> resolve_stored(const Position& position, PartitionView& view) {
  if (std::holds_alternative<Position::End>(position.value())) return view.stored().end;
  return position.resolve(view.log());
}

}  // namespace

void InspectScope::for_each(const TopicView& topic,
                            const std::function<void(PartitionView&, OffsetRange)>& visit) const {
  const auto named = [&](const std::vector<PartitionId>& ids) {
    std::vector<PartitionName> names;
    for (const PartitionId id : ids) {
      if (!std::ranges::binary_search(topic.partitions, id)) {
        throw no_such_partition(topic.name, id, topic.partitions.back() + 1);
      }
      names.push_back({topic.name, id});
    }
    return names;
  };
  const std::vector<PartitionName> all = named(topic.partitions);
  const std::vector<PartitionName> chosen = partitions.empty() ? all : named(partitions);
  if (from) from->check_against(chosen, all);
  if (to) to->check_against(chosen, all);
  for (const PartitionName& name : chosen) {
    const std::unique_ptr<PartitionView> view = topic.open_partition(name.id);
    const OffsetRange stored = view->stored();
    OffsetRange range = stored;
    if (from) range.begin = resolve_stored(*from, *view).value_or(range.begin);
    if (range.begin < stored.begin || range.begin > stored.end) {
      throw view->log().out_of_range(range.begin, stored);
    }
    if (to) range.end = resolve_stored(*to, *view).value_or(range.end);
    range.end = std::clamp(range.end, range.begin, stored.end);
    visit(*view, range);
  }
}

Verdict verify_view(const TopicView& topic, const std::vector<PartitionId>& partitions) {
  if (topic.ours) return verify_topic(topic.ours->directory(), topic.name, partitions);
  Verdict verdict;
  for (const PartitionId id : partitions.empty() ? topic.partitions : partitions) {
    verdict.add(verify_broker_partition(topic.broker_partition(id)));
  }
  return verdict;
}

Seal select_from_seal(Seal seal, const std::optional<std::string>& topic,
                      const InspectScope& scope) {
  for (SealedTopic& sealed : seal) {
    std::erase_if(sealed.partitions, [&](const SealedPartition& partition) {
      return sealed.name != topic.value_or(sealed.name) ||
             (!scope.partitions.empty() &&
              !std::ranges::binary_search(scope.partitions, partition.id));
    });
    const bool lacks_some =
        topic == sealed.name && sealed.partitions.size() < scope.partitions.size();
    if (lacks_some) fail(ErrorKind::not_found, "the seal lacks some of those partitions");
  }
  std::erase_if(seal, [](const SealedTopic& sealed) { return sealed.partitions.empty(); });
  if (seal.empty())
    fail(ErrorKind::not_found, "the seal is not about {}", quote(topic.value_or("")));
  return seal;
}

}  // namespace bark
