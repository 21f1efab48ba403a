#include "audit/verify_indexes.hpp"

#include <algorithm>

namespace bark {

template <class Entry>
std::optional<IndexContent<Entry>> IndexVerifier::load() const {
  const std::optional<File> file =
      File::open_if_exists(name_.index_path(Entry::suffix), Access::read);
  if (!file) return std::nullopt;
  IndexContent<Entry> content = IndexContent<Entry>::read(*file, name_.base);
  if (stage_ == IndexStage::growing && !content.entries.empty()) content.entries.pop_back();
  return content;
}

template <class Entry>
void IndexVerifier::report(std::size_t index, const std::string& problem) const {
  on_problem_(name_.index_path(Entry::suffix),
              FilePosition{static_cast<std::int64_t>(index * Entry::bytes)}, problem);
}

IndexVerifier::IndexVerifier(BrokerSegmentName name, IndexStage stage, ProblemHandler on_problem)
    : name_(std::move(name)),
      stage_(stage),
      on_problem_(std::move(on_problem)),
      offsets_(load<OffsetEntry>()),
      times_(load<TimeEntry>()),
      aborts_(load<AbortEntry>()),
      end_(name_.base) {
  if (offsets_) {
    for (const OffsetEntry entry : offsets_->entries) {
      wanted_positions_.push_back(entry.position);
      wanted_offsets_.push_back(entry.offset);
    }
  }
  if (times_) {
    for (const TimeEntry entry : times_->entries) wanted_offsets_.push_back(entry.offset);
  }
  std::ranges::sort(wanted_positions_, std::greater{});
  std::ranges::sort(wanted_offsets_, std::greater{});
}

void IndexVerifier::add(BatchView batch, FilePosition position) {
  end_ = batch.end_offset();
  const std::size_t wanted = wanted_positions_.size() + wanted_offsets_.size();
  while (!wanted_positions_.empty() && wanted_positions_.back() <= position) {
    wanted_positions_.pop_back();
  }
  while (!wanted_offsets_.empty() && wanted_offsets_.back() < end_) wanted_offsets_.pop_back();
  if (wanted_positions_.size() + wanted_offsets_.size() < wanted) {
    seen_.push_back({position, {batch.base_offset(), end_}, batch.max_timestamp(), greatest_time_});
  }
  greatest_time_ = std::max(greatest_time_, batch.max_timestamp());
}

template <class Entry, class Follows>
void IndexVerifier::check_order(const std::optional<IndexContent<Entry>>& content,
                                Follows follows) const {
  if (!content) return;
  const std::vector<Entry>& entries = content->entries;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    if (!follows(entries[i - 1], entries[i])) report<Entry>(i, "the entry is out of order");
  }
  if (content->is_cut_short() && stage_ == IndexStage::sealed) {
    report<Entry>(content->size / Entry::bytes, "the file ends inside an entry");
  }
}

void IndexVerifier::check_order() const {
  check_order(offsets_, [](OffsetEntry before, OffsetEntry entry) {
    return before.offset < entry.offset && before.position < entry.position;
  });
  check_order(times_, [](TimeEntry before, TimeEntry entry) {
    return before.time < entry.time && before.offset <= entry.offset;
  });
  check_order(aborts_, [](const AbortEntry& before, const AbortEntry& entry) {
    return before.marker < entry.marker;
  });
}

void IndexVerifier::check_against_log() const {
  if (offsets_) check_offsets();
  if (times_) check_times();
  // A broker rebuilds all three indexes if the .index is missing, but not if another one is.
  if (offsets_ || aborts_) check_aborts();
  if (offsets_ && !times_ && stage_ == IndexStage::sealed && greatest_time_.value >= 0) {
    on_problem_(name_.index_path(TimeEntry::suffix), std::nullopt, "it is missing");
  }
}

template <class Entry>
bool IndexVerifier::is_past_end(std::size_t index, Offset offset) const {
  if (offset >= end_ && stage_ == IndexStage::sealed) {
    report<Entry>(index, format("the entry names offset {}, but {} ends before offset {}", offset,
                                name_.log.name(), end_));
  }
  return offset >= end_;
}

const IndexVerifier::SeenBatch* IndexVerifier::batch_containing(Offset offset) const {
  const auto found = std::ranges::upper_bound(
      seen_, offset, {}, [](const SeenBatch& seen) { return seen.offsets.end; });
  return found != seen_.end() && found->offsets.contains(offset) ? &*found : nullptr;
}

void IndexVerifier::check_offsets() const {
  for (std::size_t i = 0; i < offsets_->entries.size(); ++i) {
    const auto [offset, position] = offsets_->entries[i];
    if (is_past_end<OffsetEntry>(i, offset)) continue;
    const auto batch = std::ranges::lower_bound(seen_, position, {}, &SeenBatch::position);
    const SeenBatch* container = batch_containing(offset);
    if (batch == seen_.end() || batch->position != position) {
      report<OffsetEntry>(i, format("the entry names byte {}, where no batch starts", position));
    } else if (container == nullptr || container->position < position ||
               (offset + 1 != container->offsets.end && offset != batch->offsets.begin)) {
      report<OffsetEntry>(i, format("the entry puts offset {} at byte {}, where offset {} starts",
                                    offset, position, batch->offsets.begin));
    }
  }
}

void IndexVerifier::check_times() const {
  const std::vector<TimeEntry>& entries = times_->entries;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto [time, offset] = entries[i];
    if (is_past_end<TimeEntry>(i, offset)) continue;
    const SeenBatch* container = batch_containing(offset);
    if (container != nullptr && container->time == time && container->time_before <= time) continue;
    report<TimeEntry>(
        i, format("the entry says that offset {} brought time {}, and it did not", offset, time));
  }
  // An entry for time 0 at the base looks like padding.
  const Timestamp last = entries.empty() ? Timestamp{} : entries.back().time;
  if (stage_ != IndexStage::sealed || last >= greatest_time_) return;
  report<TimeEntry>(entries.size(),
                    format("the entry for the segment's greatest time, {}, is missing; a broker "
                           "would delete the segment too soon",
                           greatest_time_));
}

void IndexVerifier::check_aborts() const {
  const std::vector<AbortEntry> entries = aborts_ ? aborts_->entries : std::vector<AbortEntry>{};
  std::vector<bool> listed(expected_aborts_.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const AbortEntry& entry = entries[i];
    if (is_past_end<AbortEntry>(i, entry.marker)) continue;
    const auto found = std::ranges::lower_bound(
        expected_aborts_, entry.marker, {}, [](const auto& abort) { return abort.entry.marker; });
    if (found == expected_aborts_.end() || found->entry.marker != entry.marker) {
      report<AbortEntry>(i, format("there is no abort marker at offset {}", entry.marker));
      continue;
    }
    listed[found - expected_aborts_.begin()] = true;
    const auto agrees = [&](Offset given, Offset wanted) {
      return found->exact ? given == wanted : given.value >= 0 && given <= wanted;
    };
    if (entry.version != 0 || entry.producer != found->entry.producer ||
        !agrees(entry.first, found->entry.first) || !agrees(entry.stable, found->entry.stable)) {
      report<AbortEntry>(i, format("the entry does not match the transaction that was aborted at "
                                   "offset {}",
                                   entry.marker));
    }
  }
  for (std::size_t i = 0; i < listed.size() && stage_ == IndexStage::sealed; ++i) {
    if (listed[i] || !expected_aborts_[i].has_records) continue;
    on_problem_(
        name_.index_path(AbortEntry::suffix), std::nullopt,
        format("the transaction that was aborted at offset {} has no entry, so a broker would "
               "serve its records",
               expected_aborts_[i].entry.marker));
  }
}

}  // namespace bark
