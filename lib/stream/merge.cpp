#include "stream/merge.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "os/process.hpp"

namespace bark {
namespace {

constexpr std::size_t merge_budget = 128 * mib;
constexpr std::size_t longest_run = 256;

}  // namespace

std::size_t most_open_readers() { return std::min(128, descriptor_limit() / 6); }

Merge::Merge(const std::vector<FilteredReader*>& readers) {
  for (FilteredReader* reader : readers) {
    if (reader->position() >= reader->end()) continue;
    const bool same_topic =
        !lanes_.empty() && lanes_.back().reader->log().topic() == reader->log().topic();
    lanes_.push_back({reader, same_topic ? lanes_.back().first_of_topic : lanes_.size()});
  }
  if (lanes_.size() > most_open_readers()) share_ = merge_budget / lanes_.size();
  for (std::size_t index = 0; index < lanes_.size(); ++index) refill(index);
}

std::optional<Run> Merge::next() {
  if (lanes_.size() == 1 && spent_) {  // the usual case, which needs no heap
    const Records records = lanes_[0].reader->next();
    if (!records.empty()) return Run{lanes_[0].reader->log().topic(), records};
    spent_.reset();
  }
  if (spent_) refill(*std::exchange(spent_, std::nullopt));
  if (fronts_.empty()) return std::nullopt;
  Lane& first = lanes_[fronts_[0].lane];
  const std::string_view topic = first.reader->log().topic();
  if (fronts_.size() == 1) {
    spent_ = fronts_[0].lane;
    fronts_.clear();
    return Run{topic, first.waiting};
  }
  // A run ends where a lane runs out, since refilling it ends the life of its records.
  run_.clear();
  while (!spent_ && run_.size() < longest_run) {
    const std::size_t index = fronts_[0].lane;
    Lane& lane = lanes_[index];
    if (lane.first_of_topic != first.first_of_topic) break;
    run_.push_back(lane.waiting[0]);
    lane.waiting = lane.waiting.subspan(1);
    if (lane.waiting.empty()) {
      spent_ = index;
      std::ranges::pop_heap(fronts_, std::greater());
      fronts_.pop_back();
    } else {
      sink_top({lane.waiting[0].timestamp, lane.waiting[0].offset, index});
    }
  }
  return Run{topic, run_};
}

// Replaces the heap's top, at half the cost of a pop and a push.
void Merge::sink_top(Front front) {
  std::size_t at = 0;
  for (std::size_t child = 1; child < fronts_.size(); child = 2 * at + 1) {
    if (child + 1 < fronts_.size() && fronts_[child + 1] < fronts_[child]) ++child;
    if (front < fronts_[child]) break;
    fronts_[std::exchange(at, child)] = fronts_[child];
  }
  fronts_[at] = front;
}

void Merge::refill(std::size_t index) {
  Lane& lane = lanes_[index];
  if (share_) {
    copy_next_records(lane);
  } else {
    lane.waiting = lane.reader->next();
  }
  if (lane.waiting.empty()) return;
  fronts_.push_back({lane.waiting[0].timestamp, lane.waiting[0].offset, index});
  std::ranges::push_heap(fronts_, std::greater());
}

void Merge::copy_next_records(Lane& lane) const {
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
