#include "stream/merge.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "fs/context.hpp"

namespace bark {
namespace {

constexpr std::size_t merge_budget = 128 * mib;
constexpr std::size_t longest_run = 256;
// Whoever prints a run copies it.
constexpr std::size_t longest_run_bytes = 4 * mib;

// Half of the budget, since a compressed batch is held in both of its forms.
bool fits_budget(const FilteredReader& reader, std::size_t readers) {
  const std::size_t bytes = reader.held_bytes();
  return readers == 1 || bytes <= small_batch_bytes || bytes * readers <= merge_budget / 2;
}

}  // namespace

std::size_t most_open_readers() { return std::min(128, descriptor_limit() / 6); }

bool may_stay_open(const FilteredReader& reader, std::size_t readers) {
  return readers <= most_open_readers() && fits_budget(reader, readers);
}

Merge::Merge(const std::vector<FilteredReader*>& readers) {
  for (FilteredReader* reader : readers) {
    if (reader->position() >= reader->end()) continue;
    const bool same_topic =
        !lanes_.empty() && lanes_.back().reader->log().topic() == reader->log().topic();
    lanes_.push_back({reader, same_topic ? lanes_.back().first_of_topic : lanes_.size()});
  }
  if (lanes_.empty()) return;
  has_many_lanes_ = lanes_.size() > most_open_readers();
  share_ = merge_budget / lanes_.size() / (has_many_lanes_ ? 1 : 2);
  for (std::size_t index = 0; index < lanes_.size(); ++index) refill(index);
}

std::optional<Run> Merge::next() {
  if (lanes_.size() == 1 && spent_ && !has_many_lanes_) {  // the usual case, which needs no heap
    const Records records = lanes_[0].reader->next();
    if (!records.empty()) return Run{lanes_[0].reader->log().topic(), records};
    spent_.reset();
  }
  if (spent_) refill(*std::exchange(spent_, std::nullopt));
  if (!load_front()) return std::nullopt;
  Lane& first = lanes_[fronts_[0].lane];
  const std::string_view topic = first.reader->log().topic();
  if (fronts_.size() == 1) {
    spent_ = fronts_[0].lane;
    fronts_.clear();
    return Run{topic, first.waiting};
  }
  // A run ends where a lane runs out, since refilling it ends the life of its records.
  run_.clear();
  for (std::size_t bytes = 0; !spent_ && run_.size() < longest_run && bytes < longest_run_bytes;) {
    const std::size_t index = fronts_[0].lane;
    Lane& lane = lanes_[index];
    if (lane.first_of_topic != first.first_of_topic || lane.waiting.empty()) break;
    bytes += lane.waiting[0].size();
    run_.push_back(lane.waiting[0]);
    lane.waiting = lane.waiting.subspan(1);
    if (lane.waiting.empty()) {
      spent_ = index;
      pop_front();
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

void Merge::push_front(const Record& record, std::size_t index) {
  fronts_.push_back({record.timestamp, record.offset, index});
  std::ranges::push_heap(fronts_, std::greater());
}

void Merge::pop_front() {
  std::ranges::pop_heap(fronts_, std::greater());
  fronts_.pop_back();
}

void Merge::refill(std::size_t index) {
  Lane& lane = lanes_[index];
  lane.copies = {};
  lane.waiting = lane.unsorted.empty() ? lane.reader->next() : std::exchange(lane.unsorted, {});
  if (lane.waiting.empty()) {
    if (has_many_lanes_) lane.reader->rest_at(lane.reader->position());
    return;
  }
  push_front(lane.waiting[0], index);
  if (has_many_lanes_ || !fits_budget(*lane.reader, lanes_.size())) {
    copy_next_records(lane, lane.waiting);
  }
}

void Merge::copy_next_records(Lane& lane, Records records) const {
  std::optional<Offset> left_off;
  while (!left_off) {
    for (const Record& record : records) {
      if (lane.copies.bytes() + record.size() > share_) {
        left_off = record.offset;
        break;
      }
      lane.copies.add(record);
    }
    if (!left_off) records = lane.reader->next();
    if (records.empty()) left_off = lane.reader->position();
  }
  lane.reader->rest_at(*left_off);
  lane.waiting = lane.copies.records();
}

// Brings the record at the top of the heap into memory. False if the heap is empty.
bool Merge::load_front() {
  while (!fronts_.empty() && lanes_[fronts_[0].lane].waiting.empty()) {
    const Front front = fronts_[0];
    Lane& lane = lanes_[front.lane];
    const Records records = lane.reader->next();
    if (!records.empty() && records[0].offset == front.offset) {
      lane.waiting = records.first(1);
      lane.unsorted = records.subspan(1);
    } else {  // compaction has removed it meanwhile
      pop_front();
      lane.unsorted = records;
      refill(front.lane);
    }
  }
  return !fronts_.empty();
}

}  // namespace bark
