#include "foreign/broker_folder.hpp"

#include <algorithm>

#include "fs/folder.hpp"
#include "segment/names.hpp"

namespace bark {

std::optional<Offset> offset_in_name(std::string_view name) {
  const std::optional<Offset> base = segment_base(name.substr(0, name.find('.')), "");
  return base < Offset{std::int64_t{1} << 62} ? base : std::nullopt;  // or sums would overflow
}

BrokerFolder BrokerFolder::of_file(const Path& log) {
  BrokerFolder folder(log.parent());
  folder.one_file_ = true;
  folder.segments_ = {{offset_in_name(log.name()).value_or(Offset{}), log}};
  return folder;
}

void BrokerFolder::list() {
  if (one_file_) return;
  // A listing can miss a file that is being renamed, which would look like a gap from compaction.
  // So list until two listings in a row agree.
  for (bool is_stable = false; !is_stable;) {
    std::vector<std::string> names = list_folder(path_);
    const bool agrees = names == std::exchange(names_, names);
    is_stable = agrees && choose_segments();
  }
}

// Returns false if a listed file has disappeared.
bool BrokerFolder::choose_segments() {
  Offset unfinished = Offset::max();  // swaps from this offset on were never committed
  for (const std::string& name : names_) {
    const std::optional<Offset> base = offset_in_name(name);
    if (base && name.ends_with(".cleaned")) unfinished = std::min(unfinished, *base);
  }
  segments_.clear();
  Offset covered;
  for (const std::string& name : names_) {
    const std::optional<Offset> base = offset_in_name(name);
    if (!base) continue;
    if (segment_base(name, ".log") && *base >= covered) segments_.push_back({*base, path_ / name});
    if (!segment_base(name, ".log.swap") || *base >= unfinished) continue;
    const std::optional<BrokerSegment> swap = BrokerSegment::open({*base, path_ / name});
    if (!swap && list_folder(path_) != names_) return false;
    if (swap) covered = std::max(covered, swap->scan_to_end().offset());
    if (!segments_.empty() && segments_.back().base == *base) segments_.pop_back();
    segments_.push_back({*base, path_ / name});
  }
  return true;
}

std::optional<BrokerSegmentName> BrokerFolder::segment_at(Offset offset) const {
  const auto after = std::ranges::upper_bound(segments_, offset, {}, &BrokerSegmentName::base);
  return after != segments_.begin() ? std::optional(*std::prev(after)) : std::nullopt;
}

std::optional<BrokerSegmentName> BrokerFolder::segment_after(Offset offset) const {
  const auto after = std::ranges::upper_bound(segments_, offset, {}, &BrokerSegmentName::base);
  return after != segments_.end() ? std::optional(*after) : std::nullopt;
}

std::optional<BrokerSegment> BrokerFolder::open(const BrokerSegmentName& name) {
  if (std::optional<BrokerSegment> segment = BrokerSegment::open(name)) return segment;
  const BrokerSegmentName wanted = name;  // `name` may point into segments_, which list() replaces
  list();
  const std::optional<BrokerSegmentName> now = segment_at(wanted.base);
  if (!now || now->log != wanted.log) return std::nullopt;
  // The name is still listed: either a swap has recreated it, or it is a dangling link.
  if (std::optional<BrokerSegment> segment = BrokerSegment::open(wanted)) return segment;
  fail_system(ENOENT, "cannot open {}", wanted.log);
}

}  // namespace bark
