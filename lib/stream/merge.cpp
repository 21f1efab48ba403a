#include "stream/merge.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"

namespace bark {
namespace {

constexpr std::size_t longest_run = 256;
constexpr std::size_t longest_run_bytes = 4 * mib;  // bounds the copy that printing a run makes

std::size_t merge_bytes(const Budget& budget) { return budget.memory_bytes / 2; }

// Open batches get half of the merge's memory, since a compressed batch is held in both forms.
bool batch_fits(const FilteredReader& reader, std::size_t readers, const Budget& budget) {
  const std::size_t bytes = reader.held_bytes();
  return readers == 1 || bytes <= small_batch_bytes || bytes * readers <= merge_bytes(budget) / 2;
}

}  // namespace

std::size_t max_open_readers(const Budget& budget) { return std::min(128, budget.descriptors / 6); }

bool may_stay_open(const FilteredReader& reader, std::size_t readers, const Budget& budget) {
  return readers <= max_open_readers(budget) && batch_fits(reader, readers, budget);
}

Merge::Merge(const std::vector<FilteredReader*>& readers, const Budget& budget) : budget_(budget) {
  for (FilteredReader* reader : readers) {
    if (reader->position() >= reader->end()) continue;
    const bool same_topic =
        !inputs_.empty() && inputs_.back().reader->log().topic() == reader->log().topic();
    inputs_.push_back({reader, same_topic ? inputs_.back().first_of_topic : inputs_.size()});
  }
  if (inputs_.empty()) return;
  has_many_inputs_ = inputs_.size() > max_open_readers(budget);
  copy_bytes_ = merge_bytes(budget) / inputs_.size() / (has_many_inputs_ ? 1 : 2);
  for (std::size_t index = 0; index < inputs_.size(); ++index) refill(index);
}

std::optional<TopicRecords> Merge::next() {
  if (inputs_.size() == 1 && drained_ &&
      !has_many_inputs_) {  // the usual case, which needs no heap
    const Records records = inputs_[0].reader->next();
    if (!records.empty()) return TopicRecords{inputs_[0].reader->log().topic(), records};
    drained_.reset();
  }
  if (drained_) refill(*std::exchange(drained_, std::nullopt));
  if (!load_top()) return std::nullopt;
  MergeInput& first = inputs_[heap_[0].input];
  const std::string_view topic = first.reader->log().topic();
  if (heap_.size() == 1) {
    drained_ = heap_[0].input;
    heap_.clear();
    return TopicRecords{topic, first.waiting};
  }
  // A run ends when an input is drained, since a refill invalidates that input's records.
  run_.clear();
  for (std::size_t bytes = 0;
       !drained_ && run_.size() < longest_run && bytes < longest_run_bytes;) {
    const std::size_t index = heap_[0].input;
    MergeInput& input = inputs_[index];
    if (input.first_of_topic != first.first_of_topic || input.waiting.empty()) break;
    bytes += input.waiting[0].size();
    run_.push_back(input.waiting[0]);
    input.waiting = input.waiting.subspan(1);
    if (input.waiting.empty()) {
      drained_ = index;
      pop_top();
    } else {
      replace_top({input.waiting[0].timestamp, input.waiting[0].offset, index});
    }
  }
  return TopicRecords{topic, run_};
}

// This costs half as much as a pop and a push.
void Merge::replace_top(HeapEntry entry) {
  std::size_t at = 0;
  for (std::size_t child = 1; child < heap_.size(); child = 2 * at + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1] < heap_[child]) ++child;
    if (entry < heap_[child]) break;
    heap_[std::exchange(at, child)] = heap_[child];
  }
  heap_[at] = entry;
}

void Merge::pop_top() {
  std::ranges::pop_heap(heap_, std::greater());
  heap_.pop_back();
}

void Merge::refill(std::size_t index) {
  MergeInput& input = inputs_[index];
  input.copies = {};
  input.waiting =
      input.read_ahead.empty() ? input.reader->next() : std::exchange(input.read_ahead, {});
  if (input.waiting.empty()) {
    if (has_many_inputs_) input.reader->suspend_at(input.reader->position());
    return;
  }
  heap_.push_back({input.waiting[0].timestamp, input.waiting[0].offset, index});
  std::ranges::push_heap(heap_, std::greater());
  if (has_many_inputs_ || !batch_fits(*input.reader, inputs_.size(), budget_)) {
    copy_next_records(input, input.waiting);
  }
}

void Merge::copy_next_records(MergeInput& input, Records records) const {
  std::optional<Offset> resume_at;
  while (!resume_at) {
    for (const Record& record : records) {
      if (input.copies.bytes() + record.size() > copy_bytes_) {
        resume_at = record.offset;
        break;
      }
      input.copies.add(record);
    }
    if (!resume_at) records = input.reader->next();
    if (records.empty()) resume_at = input.reader->position();
  }
  input.reader->suspend_at(*resume_at);
  input.waiting = input.copies.records();
}

// Loads the record at the top of the heap into memory. Returns false if the heap is empty.
bool Merge::load_top() {
  while (!heap_.empty() && inputs_[heap_[0].input].waiting.empty()) {
    const HeapEntry entry = heap_[0];
    MergeInput& input = inputs_[entry.input];
    const Records records = input.reader->next();
    if (!records.empty() && records[0].offset == entry.offset) {
      input.waiting = records.first(1);
      input.read_ahead = records.subspan(1);
    } else {  // compaction has removed it meanwhile
      pop_top();
      input.read_ahead = records;
      refill(entry.input);
    }
  }
  return !heap_.empty();
}

}  // namespace bark
