#include "audit/topic_view.hpp"

#include "audit/broker_view.hpp"
#include "partition/stored_log.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

class StoredPartitionView final : public PartitionView {
 public:
  StoredPartitionView(const Topic& topic, PartitionId id)
      : log_(topic.place(id), ReadLevel::written, topic.directory().reporter()) {}

  BatchLog& log() override { return log_; }

  void for_each_segment(OffsetRange range,
                        const std::function<void(const SegmentFacts&)>& visit) override {
    log_.for_each_segment(
        range,
        [&](const Segment& segment, OffsetRange) {
          SegmentFacts facts = facts_of(
              {segment.file().path(), segment.base(), segment.end(), segment.status().modified});
          facts.active = segment.is_active();
          visit(facts);
        },
        [&](const SegmentTotals& totals) {
          visit(facts_of(totals));
          return true;
        });
    const LogEnd& tail = log_.tail();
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
  [[nodiscard]] SegmentFacts facts_of(const SegmentTotals& segment) const {
    return {.file = segment.file,
            .offsets = {segment.base, segment.end.offset},
            .tally = segment.end.tally,
            .bytes = segment.end.position.value,
            .modified = segment.modified,
            .archived = segment.base < log_.state().local_start};
  }

  PartitionFacts add_up() override {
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

PartitionFacts PartitionView::facts() {
  return despite_retention(log(), [&] { return add_up(); });
}

void PartitionView::for_each_batch(OffsetRange range, const BatchVisitor& visit) {
  const std::unique_ptr<BatchCursor> cursor = log().open_batches(range.begin);
  while (const std::optional<BatchView> batch = cursor->next(range.end)) {
    visit(*batch, *cursor, BatchFate::plain);
  }
}

TopicView TopicView::of_broker(std::vector<BrokerPartitionPaths> places, Reporter& reporter) {
  TopicView view{.name = places.front().topic, .reporter = &reporter};
  for (const BrokerPartitionPaths& place : places) view.partitions.push_back(place.id);
  view.broker_places = std::move(places);
  return view;
}

TopicView TopicView::open(const LogDirectory& directory, const std::string& name) {
  return TopicViews(directory).open(name);
}

TopicViews::TopicViews(LogDirectory directory) : directory_(std::move(directory)) {
  if (directory_.kind() == DirectoryKind::foreign) broker_.emplace(directory_, ReadLevel::written);
}

std::vector<std::string> TopicViews::names() {
  return broker_ ? broker_->topic_names() : Topic::names_in(directory_);
}

TopicView TopicViews::open(const std::string& name) {
  if (broker_) {
    std::vector<BrokerPartitionPaths> places;
    for (const PartitionId id : broker_->partitions(name))
      places.push_back(broker_->place(name, id));
    if (places.empty()) throw no_such_topic(name, broker_->name(), names());
    return TopicView::of_broker(std::move(places), directory_.reporter());
  }
  const Topic topic = Topic::open(directory_, name);
  return {name, topic, partition_ids(topic.partitions()), {}, &directory_.reporter()};
}

std::string TopicView::id() const {
  return ours ? ours->id() : read_broker_topic_id(broker_places.front().folder.path());
}

std::unique_ptr<PartitionView> TopicView::open_partition(PartitionId id) const {
  if (ours) return std::make_unique<StoredPartitionView>(*ours, id);
  return open_broker_view(broker_place(id), *reporter);
}

const BrokerPartitionPaths& TopicView::broker_place(PartitionId id) const {
  const auto place = std::ranges::find(broker_places, id, &BrokerPartitionPaths::id);
  if (place == broker_places.end()) throw no_such_partition(name, id, partitions.back() + 1);
  return *place;
}

}  // namespace bark
