#include "audit/topic_view.hpp"

#include <numeric>

#include "partition/stored_log.hpp"

namespace bark {
namespace {

class StoredPartitionView final : public PartitionView {
 public:
  StoredPartitionView(const Topic& topic, PartitionId id)
      : log_(topic.place(id), ReadLevel::written, topic.directory().reporter()) {}

  BatchLog& log() override { return log_; }

  PartitionFacts facts() override {
    while (true) {
      try {
        return add_up();
      } catch (const Error& error) {
        if (error.fault() != Fault::not_found) throw;
        const Offset start = log_.bounds().begin;
        log_.refresh();
        if (log_.bounds().begin == start) throw;  // or else retention has just run
      }
    }
  }

  void for_each_segment(OffsetRange range,
                        const std::function<void(const SegmentFacts&)>& visit) override {
    log_.for_each_segment(range,
                          [&](const Segment& segment, OffsetRange) { visit(facts_of(segment)); });
    const Tail& tail = log_.tail();
    const bool active_was_visited = !range.empty() && range.end > tail.head.segment;
    if (range.end != tail.end() || active_was_visited) return;
    visit({.file = log_path(log_.place().folder, tail.head.segment),
           .offsets = {tail.head.segment, tail.end()},
           .tally = tail.head.written.end.tally,
           .bytes = tail.head.written.end.position.value,
           .modified = tail.file.modified,
           .active = true});
  }

 private:
  [[nodiscard]] SegmentFacts facts_of(const Segment& segment) const {
    return {.file = segment.file().path(),
            .offsets = {segment.base(), segment.end().offset},
            .tally = segment.end().tally,
            .bytes = segment.end().position.value,
            .modified = segment.status().modified,
            .active = segment.is_active(),
            .archived = segment.base() < log_.state().local_start};
  }

  PartitionFacts add_up() {
    PartitionFacts facts{.offsets = log_.bounds(), .lost = log_.state().lost};
    for_each_segment(facts.offsets, [&](const SegmentFacts& segment) {
      const OffsetRange live{std::max(segment.offsets.begin, facts.offsets.begin),
                             std::min(segment.offsets.end, facts.offsets.end)};
      const std::int64_t records =
          live == segment.offsets ? segment.tally.records : log_.count(live).records;
      facts.records += records;
      ++facts.segments;
      facts.bytes += segment.bytes;
      if (records > 0) facts.times.add(segment.tally.times);
    });
    return facts;
  }

  StoredLog log_;
};

}  // namespace

TopicView TopicView::open(const LogDirectory& directory, const std::string& name) {
  const Topic topic = Topic::open(directory, name);
  TopicView view{name, topic, std::vector<PartitionId>(topic.partitions())};
  std::iota(view.partitions.begin(), view.partitions.end(), 0);
  return view;
}

std::unique_ptr<PartitionView> TopicView::open_partition(PartitionId id) const {
  return std::make_unique<StoredPartitionView>(*ours, id);
}

}  // namespace bark
