#include "jobs/mirror/batches.hpp"

#include "base/limits.hpp"
#include "codec/crc32c.hpp"
#include "partition/stored_log.hpp"
#include "record/record_decoder.hpp"

namespace bark {
namespace {

std::optional<Timestamp> append_time_of(TimestampType type, Timestamp time) {
  return type == TimestampType::log_append ? std::optional(time) : std::nullopt;
}

// Transactions and sequences mean nothing without the broker's markers and its state.
void remove_broker_marks(Batch& batch) {
  namespace at = batch_layout;
  const auto attributes =
      static_cast<std::uint16_t>(batch.view().attributes() & ~at::transactional_bit);
  const ProducerStamp nobody;
  char* header = batch.bytes.data();
  store_big(header + at::leader_epoch, std::int32_t{0});
  store_big(header + at::attributes, attributes);
  store_big(header + at::producer_id, nobody.id);
  store_big(header + at::producer_epoch, nobody.epoch);
  store_big(header + at::base_sequence, nobody.base_sequence);
  store_big(header + at::crc, crc32c(batch.bytes.view().substr(at::attributes)));
}

Batch rest_of_batch(BatchView whole, Offset from, RecordDecoder& decoder) {
  BatchBuilder builder;
  if (const auto horizon = whole.delete_horizon()) builder.set_delete_horizon(*horizon);
  decoder.start(whole);
  for (Records records = decoder.next(); !records.empty(); records = decoder.next()) {
    for (const Record& record : records) {
      if (record.offset >= from) builder.add_at(record, record.offset - from);
    }
  }
  Batch batch = builder.finish({.codec = whole.codec(),
                                .log_append_time = whole.log_append_time(),
                                .offset_count = whole.end_offset() - from});
  batch.set_base_offset(from);
  return batch;
}

void pass_batches_on(BatchLog& log, OffsetRange range, const BatchTaker& take) {
  const bool is_brokers = dynamic_cast<StoredLog*>(&log) == nullptr;
  const std::unique_ptr<BatchCursor> cursor = log.open_batches(range.begin);
  RecordDecoder decoder;
  Batch batch;
  while (const std::optional<BatchView> view = cursor->next(range.end)) {
    if (view->end_offset() <= range.begin) continue;
    if (!make_empty_batches({range.begin, view->base_offset()}, take)) return;
    try {
      if (view->base_offset() < range.begin) {
        batch = rest_of_batch(*view, range.begin, decoder);
      } else {
        batch.tally = decoder.tally(*view);
        batch.bytes.clear();
        batch.bytes.append(view->bytes());
        if (is_brokers) remove_broker_marks(batch);
      }
    } catch (const Error& error) {
      throw located(error, cursor->place_of(*view));
    }
    range.begin = view->end_offset();
    if (!take(batch)) return;
  }
  make_empty_batches(range, take);
}

void batch_records(PartitionLog& log, OffsetRange range, Codec codec, const BatchTaker& take) {
  constexpr std::size_t batch_bytes = 256 * kib;
  BatchBuilder builder;
  BatchOptions options{.codec = codec};
  Offset base;
  const auto hand_out = [&] {
    if (builder.empty()) return true;
    Batch batch = builder.finish(options);
    batch.set_base_offset(base);
    range.begin = batch.view().end_offset();
    const bool more = take(batch);
    builder = BatchBuilder(std::move(batch.bytes));
    return more;
  };
  const std::unique_ptr<RecordCursor> cursor = log.open(range.begin);
  while (cursor->position() < range.end) {
    for (const Record& record : cursor->next(range.end)) {
      // Such a time belongs to the batch, so only records that have the same one can share it.
      const auto append_time = append_time_of(record.timestamp_type, record.timestamp);
      const bool fits = append_time == options.log_append_time &&
                        builder.size() + record.size() <= batch_bytes &&
                        record.offset - base < max_offset_span;
      if (!fits && !hand_out()) return;
      if (builder.empty()) {
        if (!make_empty_batches({range.begin, record.offset}, take)) return;
        base = record.offset;
        options.log_append_time = append_time;
      }
      builder.add_at(record, record.offset - base);
    }
  }
  if (hand_out()) make_empty_batches(range, take);
}

}  // namespace

void make_dense_batches(PartitionLog& log, OffsetRange range, Codec codec, const BatchTaker& take) {
  if (auto* files = dynamic_cast<BatchLog*>(&log)) return pass_batches_on(*files, range, take);
  batch_records(log, range, codec, take);
}

bool make_empty_batches(OffsetRange range, const BatchTaker& take) {
  while (!range.empty()) {
    Batch batch =
        BatchBuilder().finish({.offset_count = std::min(range.end - range.begin, max_offset_span)});
    batch.set_base_offset(range.begin);
    range.begin = batch.view().end_offset();
    if (!take(batch)) return false;
  }
  return true;
}

}  // namespace bark
