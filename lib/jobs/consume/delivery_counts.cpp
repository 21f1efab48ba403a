#include "jobs/consume/delivery_counts.hpp"

#include <algorithm>
#include <tuple>

#include "base/format.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

std::optional<std::vector<DeliveryCount>> parse_delivery_counts(std::string_view words) {
  std::vector<DeliveryCount> parsed;
  for (std::string_view word : split(words, ' ')) {
    if (word.empty()) continue;
    const bool was_alone = word.ends_with('!');
    word.remove_suffix(was_alone ? 1 : 0);
    const std::vector<std::string_view> halves = split(word, ':');
    const std::vector<std::string_view> ends = split(halves.front(), '-');
    const std::optional<std::int64_t> begin = to_integer(ends.front());
    const std::optional<std::int64_t> end = to_integer(ends.back());
    const std::optional<std::int64_t> deaths = to_integer(halves.back());
    if (halves.size() != 2 || ends.size() != 2 || !begin || !end || !deaths || *deaths < 1 ||
        *deaths > INT32_MAX) {
      return std::nullopt;
    }
    parsed.push_back({{{*begin}, {*end}}, *deaths, was_alone});
  }
  return parsed;
}

}  // namespace

DeliveryCounts::DeliveryCounts(Membership& membership, AssignmentId id, const PartitionLog& log)
    : stored_(membership.load_deliveries(id)) {
  if (auto parsed = parse_delivery_counts(stored_)) {
    counts_ = std::move(*parsed);
  } else {
    membership.context().reporter.warn(
        format("the delivery counts of {} are unreadable, and start again", log.describe()));
  }
}

bool DeliveryCounts::has_any_from(Offset offset) const {
  return std::ranges::any_of(
      counts_, [&](const DeliveryCount& count) { return count.offsets.end > offset; });
}

DeliveryCount DeliveryCounts::of(Offset offset) const {
  DeliveryCount greatest;
  for (const DeliveryCount& count : counts_) {
    if (count.offsets.contains(offset) && count.deaths > greatest.deaths) greatest = count;
  }
  return greatest;
}

void DeliveryCounts::store(Membership& membership, const Progress& committed,
                           std::vector<DeliveryCount> running) {
  for (const DeliveryCount& count : counts_) {
    const bool is_replaced =
        std::ranges::count(running, count.offsets, &DeliveryCount::offsets) > 0;
    if (count.offsets.end > committed.next && !is_replaced) running.push_back(count);
  }
  // The highest counts go first, in case the last words are cut off.
  std::ranges::sort(running, {}, [](const DeliveryCount& count) {
    return std::tuple(-count.deaths, count.offsets.begin);
  });
  std::string words;
  for (const auto& [offsets, deaths, was_alone] : running) {
    words += format("{}{}-{}:{}{}", words.empty() ? "" : " ", offsets.begin, offsets.end, deaths,
                    was_alone ? "!" : "");
  }
  if (words == stored_) return;
  membership.store_deliveries(committed, words);
  stored_ = std::move(words);
}

}  // namespace bark
