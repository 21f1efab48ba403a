#include "audit/broker_view.hpp"

#include "audit/each_record.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

class BrokerPartitionView final : public PartitionView {
 public:
  BrokerPartitionView(const BrokerPartitionPaths& place, Reporter& reporter)
      : log_(place, ReadLevel::written, nullptr), reporter_(reporter) {
    log_.report_left_out(reporter);
  }

  BatchLog& log() override { return log_; }
  OffsetRange stored() override { return log_.stored(); }

  void for_each_batch(OffsetRange range, const BatchVisitor& visit) override {
    BrokerWalk walk(log_, log_.folder(), range.begin);
    FateFinder fates(log_, log_.folder());
    Offset known_end = log_.stored().end;
    const auto fate_of = [&](BatchView batch) {
      try {
        return fates.fate_of(batch, known_end);
      } catch (const Error& error) {
        // The batches before the damage are still shown, and the walk then reports it.
        if (error.kind() != ErrorKind::damaged) throw;
        known_end = {};
        return BatchFate::open;
      }
    };
    while (const std::optional<BatchView> batch = walk.next(range.end)) {
      visit(*batch, walk, fate_of(*batch));
    }
  }

  void for_each_segment(OffsetRange range,
                        const std::function<void(const SegmentFacts&)>& visit) override {
    for (SegmentFacts& segment : segments_in(range)) {
      BrokerWalk walk(log_, log_.folder(), segment.offsets.begin);
      segment.tally = tally_of(walk, segment.offsets);
      visit(segment);
    }
  }

 private:
  PartitionFacts add_up() override {
    const Tally tally = tally_of(*log_.open_batches(log_.bounds().begin), log_.bounds());
    PartitionFacts facts{.offsets = log_.stored(), .records = tally.records, .times = tally.times};
    for (const SegmentFacts& segment : segments_in(facts.offsets)) {
      ++facts.segments;
      facts.bytes += segment.bytes;
    }
    facts.open_transactions = log_.open_transactions().starts;
    return facts;
  }

  // Without their tallies.
  std::vector<SegmentFacts> segments_in(OffsetRange range) {
    std::vector<SegmentFacts> segments;
    const Offset end = log_.stored().end;
    for (const BrokerSegmentName& name : log_.folder().segments()) {
      const std::optional<BrokerSegmentName> next = log_.folder().segment_after(name.base);
      const OffsetRange offsets{name.base, std::min(next ? next->base : end, end)};
      const bool wanted =
          (offsets.begin < range.end && range.begin < offsets.end) || (!next && range.end == end);
      const std::optional<FileStatus> status = wanted ? status_of(name.log) : std::nullopt;
      if (!status) continue;
      segments.push_back({.file = name.log,
                          .offsets = offsets,
                          .bytes = status->size,
                          .modified = status->modified,
                          .active = !next && !log_.folder().is_one_file()});
    }
    return segments;
  }

  Tally tally_of(BatchCursor& cursor, OffsetRange range) {
    const std::string task = "reading " + log_.describe();
    Tally tally;
    while (const std::optional<BatchView> batch = cursor.next(range.end)) {
      if (batch->is_control()) continue;
      for_each_record(decoder_, *batch, cursor, [&](const Record& record) {
        if (range.contains(record.offset)) tally.add(record);
      });
      reporter_.progress(task, batch->base_offset() - range.begin, range.end - range.begin);
    }
    return tally;
  }

  BrokerLog log_;
  Reporter& reporter_;
  RecordDecoder decoder_;
};

}  // namespace

std::unique_ptr<PartitionView> open_broker_view(const BrokerPartitionPaths& place,
                                                Reporter& reporter) {
  return std::make_unique<BrokerPartitionView>(place, reporter);
}

}  // namespace bark
