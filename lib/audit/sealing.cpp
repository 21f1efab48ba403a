#include "audit/sealing.hpp"

#include <set>

#include "audit/each_record.hpp"
#include "audit/range_digest.hpp"
#include "base/units.hpp"
#include "stream/deleted_topics.hpp"
#include "stream/directory_source.hpp"
#include "stream/selection.hpp"

namespace bark {
namespace {

class RangeChecker {
 public:
  explicit RangeChecker(BatchLog& log) : log_(log), cursor_(log.open(log.bounds().begin)) {}

  // Ranges must come in order.
  RangeCheck check(const SealedRange& range) {
    RangeCheck result{log_.id(), range.offsets, range.records, SealVerdict::changed};
    try {
      compare(range, result);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged && error.kind() != ErrorKind::not_found) throw;
      if (error.kind() == ErrorKind::not_found) {
        // If retention has overtaken the cursor, check what is left of the range.
        const Offset start = log_.bounds().begin;
        log_.refresh();
        cursor_->seek(std::max(range.offsets.begin, log_.bounds().begin));
        if (log_.bounds().begin > start) return check(range);
      }
      result.detail = "it cannot be read: " + error.message();
      cursor_->seek(std::max(range.offsets.end, log_.bounds().begin));
    }
    return result;
  }

 private:
  void compare(const SealedRange& range, RangeCheck& result) {
    const OffsetRange bounds = log_.bounds();
    const Offset end = std::min(range.offsets.end, bounds.end);
    RangeDigest digest;
    while (cursor_->position() < end) {
      for (const Record& record : cursor_->next(end)) {
        if (record.offset >= range.offsets.begin) digest.add(record);
      }
    }
    const std::int64_t found = digest.records();
    if (found == range.records && digest.finish() == range.sha256) {
      result.verdict = SealVerdict::intact;
    } else if (bounds.end < range.offsets.end) {
      result.detail = format("the log ends at offset {}", bounds.end);
    } else if (bounds.begin > range.offsets.begin && found < range.records) {
      result.verdict = SealVerdict::expired;
      result.detail = format("the log starts at offset {}", bounds.begin);
      if (found > 0) {
        result.detail +=
            format(", so the last {} cannot be checked", format_count(found, "record"));
      }
    } else if (found != range.records) {
      result.detail =
          format("it has {}, and {} were sealed", format_count(found, "record"), range.records);
    } else {
      result.detail = "its records are not those that were sealed";
    }
  }

  BatchLog& log_;
  std::unique_ptr<RecordCursor> cursor_;
};

SealedPartition seal_partition(PartitionLog& log, Reporter& reporter) {
  const OffsetRange bounds = log.bounds();
  const std::string task = "sealing " + log.describe();
  SealedPartition sealed{log.id(), bounds};
  RangeDigest digest;
  Offset start = bounds.begin;
  const auto end_range = [&](Offset end) {
    if (end <= start) return;
    const std::int64_t records = digest.records();
    sealed.ranges.push_back({{std::exchange(start, end), end}, records, digest.finish()});
    reporter.progress(task, end - bounds.begin, bounds.end - bounds.begin);
  };
  RecordDecoder decoder;
  Path file;
  Offset reached = bounds.begin;
  const std::unique_ptr<BatchCursor> cursor = log.open_batches(bounds.begin);
  while (const std::optional<BatchView> batch = cursor->next(bounds.end)) {
    // End a range at each segment boundary, so that retention removes only whole ranges.
    if (BatchLocation location = cursor->location_of(*batch); location.file != file) {
      file = std::move(location.file);
      end_range(std::max(reached, offset_in_name(file.name()).value_or(reached)));
    }
    for_each_record(decoder, *batch, *cursor, [&](const Record& record) {
      if (record.offset < reached || record.offset >= bounds.end) return;
      if (digest.records() == max_range_records) end_range(record.offset);
      digest.add(record);
      reached = record.offset + 1;
    });
  }
  end_range(bounds.end);
  return sealed;
}

}  // namespace

Seal make_seal(const LogDirectory& directory, const std::vector<std::string>& topics) {
  const std::unique_ptr<Source> source = open_directory_source(directory, ReadLevel::durable);
  DeletedTopics deleted(Selection{topics}, directory.reporter());
  std::set<std::string> left_out;
  const auto unless_deleted = [&](const std::string& topic, const auto& step) {
    try {
      if (!left_out.contains(topic)) step();
    } catch (const Error&) {
      if (!source->partitions(topic).empty() || !deleted.excuse(topic)) throw;
      left_out.insert(topic);
    }
  };
  // Opening every log first fixes all end offsets before any hashing starts.
  std::vector<std::unique_ptr<PartitionLog>> logs;
  for (const PartitionName& name : Selection{topics}.partitions_in(*source, IfMissing::fail)) {
    unless_deleted(name.topic, [&] { logs.push_back(source->open(name.topic, name.id)); });
  }
  Seal seal;
  TopicViews views(directory);
  for (const std::unique_ptr<PartitionLog>& log : logs) {
    unless_deleted(log->topic(), [&] {
      if (seal.empty() || seal.back().name != log->topic()) {
        seal.push_back({log->topic(), views.open(log->topic()).id()});
      }
      seal.back().partitions.push_back(seal_partition(*log, directory.reporter()));
    });
  }
  std::erase_if(seal, [&](const SealedTopic& topic) { return left_out.contains(topic.name); });
  if (seal.empty()) fail(ErrorCode::unknown_topic, "every topic to seal was deleted meanwhile");
  return seal;
}

void check_seal(const SealedPartition& sealed,
                const std::function<std::unique_ptr<PartitionView>()>& open, Reporter& reporter,
                const RangeVisitor& visit) {
  std::unique_ptr<PartitionView> view;
  try {
    view = open();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged && error.kind() != ErrorKind::not_found) throw;
    const Message detail = "it cannot be read: " + error.message();
    if (sealed.ranges.empty()) visit({sealed.id, sealed.offsets, 0, SealVerdict::changed, detail});
    for (const SealedRange& range : sealed.ranges) {
      visit({sealed.id, range.offsets, range.records, SealVerdict::changed, detail});
    }
    return;
  }
  const std::string task = "checking the seal of " + view->log().describe();
  RangeChecker checker(view->log());
  for (const SealedRange& range : sealed.ranges) {
    visit(checker.check(range));
    reporter.progress(task, range.offsets.end - sealed.offsets.begin,
                      sealed.offsets.end - sealed.offsets.begin);
  }
}

}  // namespace bark
