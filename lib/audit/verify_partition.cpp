#include "audit/verify_partition.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "fs/folder.hpp"
#include "partition/layout.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

class PartitionVerifier {
 public:
  PartitionVerifier(const PartitionPaths& place, std::size_t threads)
      : place_(place), threads_(threads) {}

  // Maintenance may replace or remove a segment while it is being checked. So what is wrong with
  // one counts only if a later look at the partition still expects the same of the same file.
  Verdict run() {
    if (!exists(place_.folder)) return {.findings = {finding(place_.folder, "it is missing")}};
    look();
    while (!check_new_segments()) look();
    return verdict();
  }

 private:
  struct Checked {
    ExpectedSegment expected;
    bool was_last = false;
    std::optional<SegmentCheck> check;
  };

  void look() {
    stored_state_ = load_state_if_intact(place_);
    layout_ = find_layout(place_, stored_state_ ? *stored_state_ : guess_state(place_, {}));
    std::map<Offset, Checked> earlier;
    for (Checked& each : checked_) earlier.emplace(each.expected.base, std::move(each));
    checked_.clear();
    for (const ExpectedSegment& expected : layout_.segments) {
      const auto found = earlier.find(expected.base);
      const bool stands = found != earlier.end() && still_stands(found->second, expected);
      checked_.push_back(stands ? std::move(found->second)
                                : Checked{expected, &expected == &layout_.segments.back()});
    }
  }

  static bool still_stands(const Checked& earlier, const ExpectedSegment& now) {
    if (!earlier.check || earlier.expected.folder != now.folder) return false;
    const SegmentEnd& end = earlier.expected.end;
    if (end.known != now.end.known) return false;
    if (earlier.was_last ? now.end.offset < end.offset : now.end.offset != end.offset) return false;
    if (earlier.check->is_sound()) return true;
    const std::optional<FileStatus> file = status_of(log_path(now.folder, now.base));
    const std::optional<FileStatus>& before = earlier.check->file;
    return file && before ? file->id == before->id : !file && !before;
  }

  // False if any of them seems wrong.
  bool check_new_segments() {
    std::vector<Checked*> due;
    for (Checked& each : checked_) {
      if (!each.check) due.push_back(&each);
    }
    // Many segments get a thread each, and a few share theirs.
    const bool are_many = due.size() >= 8 * threads_;
    for_each_in_parallel(due.size(), are_many ? threads_ : 1, [&](std::size_t index) {
      due[index]->check = check_segment(due[index]->expected, are_many ? 1 : threads_);
    });
    return std::ranges::all_of(due, [](Checked* each) { return each->check->is_sound(); });
  }

  [[nodiscard]] Finding finding(const Path& file, std::string problem,
                                std::optional<FilePosition> byte = {},
                                OffsetRange offsets = {}) const {
    return {place_.topic, place_.id, file, byte, offsets, std::move(problem)};
  }

  void add_metadata(Verdict& verdict) const {
    const auto add = [&](const Path& file) {
      verdict.findings.push_back(finding(file, why_unusable(file)));
    };
    if (!layout_.head) add(place_.head());
    if (layout_.head && layout_.head->failed_sync) {
      verdict.findings.push_back(finding(
          place_.head(),
          "a sync failed, so the newest records are held back until the next write or repair"));
    }
    if (!stored_state_) add(place_.state());
    for (const Path& lock : {place_.append_lock(), place_.maintain_lock()}) {
      if (!exists(lock)) add(lock);
    }
    if (!stored_state_) return;
    for (const OffsetRange lost : stored_state_->lost) {
      if (lost.end <= stored_state_->log_start) continue;
      verdict.notes.push_back(
          format("partition {} of {} lost {} to damage, which was repaired, or to a gap that a "
                 "mirror skipped",
                 place_.id, quote(place_.topic), format_offsets(lost)));
    }
  }

  void add_segment(Verdict& verdict, const ExpectedSegment& segment,
                   const SegmentCheck& check) const {
    verdict.records += check.records;
    verdict.bytes += check.file ? check.file->size : 0;
    for (const BadSpan& span : check.damage) {
      verdict.findings.push_back(finding(log_path(segment.folder, segment.base), span.problem,
                                         span.bytes.begin, span.offsets));
    }
    if (!check.wrong_row) return;
    verdict.findings.push_back(finding(summary_path(segment.folder, segment.base),
                                       "the row does not match the segment",
                                       FilePosition{*check.wrong_row * summary_row_bytes}));
  }

  [[nodiscard]] Verdict verdict() const {
    Verdict verdict;
    add_metadata(verdict);
    for (const Checked& each : checked_) {
      if (each.check) add_segment(verdict, each.expected, *each.check);
    }
    if (verdict.findings.empty() && layout_.end_is_in_doubt()) {
      verdict.findings.push_back(finding(place_.head(), "it does not match the segments"));
    }
    return verdict;
  }

  const PartitionPaths& place_;
  std::size_t threads_;
  std::optional<PartitionState> stored_state_;
  PartitionLayout layout_;
  std::vector<Checked> checked_;
};

}  // namespace

Verdict verify_partition(const PartitionPaths& place, std::size_t threads) {
  return PartitionVerifier(place, threads).run();
}

}  // namespace bark
