#include "stream/merge.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "os/process.hpp"

namespace bark {
namespace {

constexpr std::size_t merge_budget = 128 * mib;

}  // namespace

std::size_t most_open_readers() { return std::min(128, descriptor_limit() / 6); }

Merge::Merge(const std::vector<FilteredReader*>& readers) {
  for (FilteredReader* reader : readers) {
    if (reader->position() < reader->end()) lanes_.push_back({reader});
  }
  if (lanes_.size() > most_open_readers()) share_ = merge_budget / lanes_.size();
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) enqueue(lane);
}

std::optional<Run> Merge::next() {
  if (taken_) enqueue(*std::exchange(taken_, std::nullopt));
  if (fronts_.empty()) return std::nullopt;
  std::ranges::pop_heap(fronts_, std::greater());
  const std::size_t index = fronts_.back().lane;
  fronts_.pop_back();
  Lane& lane = lanes_[index];
  std::size_t count = fronts_.empty() ? lane.waiting.size() : 1;
  while (count < lane.waiting.size() && Front{lane.waiting[count].timestamp, index} < fronts_[0]) {
    ++count;
  }
  const Run run{&lane.reader->log(), lane.waiting.first(count)};
  lane.waiting = lane.waiting.subspan(count);
  taken_ = index;
  return run;
}

void Merge::enqueue(std::size_t lane) {
  if (lanes_[lane].waiting.empty()) refill(lanes_[lane]);
  if (lanes_[lane].waiting.empty()) return;
  fronts_.push_back({lanes_[lane].waiting[0].timestamp, lane});
  std::ranges::push_heap(fronts_, std::greater());
}

void Merge::refill(Lane& lane) const {
  if (!share_) {
    lane.waiting = lane.reader->next();
    return;
  }
  lane.copies.clear();
  std::optional<Offset> left_off;
  while (!left_off) {
    const Records records = lane.reader->next();
    if (records.empty()) left_off = lane.reader->position();
    for (const Record& record : records) {
      lane.copies.add(record);
      if (lane.copies.bytes() < *share_) continue;
      left_off = record.offset + 1;
      break;
    }
  }
  lane.reader->rest_at(*left_off);
  lane.waiting = lane.copies.records();
}

}  // namespace bark
