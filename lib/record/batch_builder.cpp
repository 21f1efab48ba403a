#include "record/batch_builder.hpp"

#include "base/limits.hpp"
#include "codec/crc32c.hpp"
#include "record/field.hpp"
#include "record/record_decoder.hpp"

namespace bark {
namespace {

void reserve_header(Buffer& bytes) {
  std::memset(bytes.room(batch_layout::records), 0, batch_layout::records);
  bytes.grow(batch_layout::records);
}

void write_producer(char* header, ProducerStamp producer) {
  store_big(header + batch_layout::producer_id, producer.id);
  store_big(header + batch_layout::producer_epoch, producer.epoch);
  store_big(header + batch_layout::base_sequence, producer.base_sequence);
}

}  // namespace

void Batch::restamp(ProducerStamp producer) {
  namespace at = batch_layout;
  const auto attributes = static_cast<std::uint16_t>(view().attributes() & ~at::transactional_bit);
  char* header = bytes.data();
  store_big(header + at::leader_epoch, std::int32_t{0});
  store_big(header + at::attributes, attributes);
  write_producer(header, producer);
  store_big(header + at::crc, crc32c(bytes.view().substr(at::attributes)));
}

Batch Batch::copy_of(BatchView view) {
  Batch batch;
  batch.bytes.append(view.bytes());
  batch.tally = RecordDecoder().tally(view);
  return batch;
}

BatchBuilder::BatchBuilder(Buffer storage) : bytes_(std::move(storage)) { bytes_.clear(); }

void BatchBuilder::set_delete_horizon(Timestamp horizon) {
  base_timestamp_ = horizon;
  has_delete_horizon_ = true;
}

void BatchBuilder::add_at(const Record& record, std::int64_t offset_delta) {
  if (bytes_.empty()) {
    reserve_header(bytes_);
    if (!has_delete_horizon_) base_timestamp_ = record.timestamp;
  }
  // The subtraction wraps, as in Java, so that any two timestamps can share a batch.
  const auto time_delta = static_cast<std::int64_t>(
      static_cast<std::uint64_t>(record.timestamp.value) - base_timestamp_.value);
  const std::string_view headers = record.headers.encoded();
  const std::size_t length = 1 + varint_size(time_delta) + varint_size(offset_delta) +
                             field_size(record.key) + field_size(record.value) +
                             std::max<std::size_t>(headers.size(), 1);
  char* out = put_varint(bytes_.room(max_varint_bytes + length), static_cast<std::int64_t>(length));
  *out++ = 0;  // a record's attributes are unused
  out = put_varint(put_varint(out, time_delta), offset_delta);
  out = put_field(put_field(out, record.key), record.value);
  if (headers.empty()) {
    *out++ = 0;
  } else {
    out = std::copy(headers.begin(), headers.end(), out);
  }
  bytes_.end_at(out);
  tally_.add(record);
  next_delta_ = offset_delta + 1;
}

Batch BatchBuilder::finish(const BatchOptions& options) {
  const Codec codec = empty() ? Codec::none : options.codec;
  if (empty()) {
    reserve_header(bytes_);
    has_delete_horizon_ = false;
    base_timestamp_ = Timestamp{-1};
  } else if (options.log_append_time) {
    tally_.times = {*options.log_append_time, *options.log_append_time};
  }
  if (codec != Codec::none) {
    thread_local Buffer packed;
    packed.clear();
    compress(codec, bytes_.view().substr(batch_layout::records), packed);
    bytes_.truncate(batch_layout::records);
    bytes_.append(packed.view());
  }
  write_header(options, codec);
  Batch batch{std::move(bytes_), tally_};
  *this = BatchBuilder();
  return batch;
}

void BatchBuilder::write_header(const BatchOptions& options, Codec codec) {
  namespace at = batch_layout;
  auto attributes = static_cast<std::uint16_t>(codec);
  if (options.log_append_time) attributes |= at::log_append_bit;
  if (has_delete_horizon_) attributes |= at::delete_horizon_bit;
  if (options.role != BatchRole::plain) attributes |= at::transactional_bit;
  if (options.role == BatchRole::marker) attributes |= at::control_bit;
  const std::int64_t offset_count = std::max(options.offset_count, next_delta_);
  char* header = bytes_.data();
  store_big(header + at::length, static_cast<std::int32_t>(bytes_.size() - at::leader_epoch));
  header[at::magic] = 2;
  store_big(header + at::attributes, attributes);
  store_big(header + at::last_offset_delta, static_cast<std::int32_t>(offset_count - 1));
  store_big(header + at::base_timestamp, base_timestamp_.value);
  store_big(header + at::max_timestamp, empty() ? std::int64_t{-1} : tally_.times.greatest.value);
  write_producer(header, options.producer);
  store_big(header + at::record_count, static_cast<std::int32_t>(tally_.records));
  store_big(header + at::crc, crc32c(bytes_.view().substr(at::attributes)));
}

bool cover_with_empty_batches(OffsetRange gap, const std::function<bool(Batch&)>& consume) {
  while (!gap.empty()) {
    Batch batch =
        BatchBuilder().finish({.offset_count = std::min(gap.end - gap.begin, max_offset_span)});
    batch.set_base_offset(gap.begin);
    gap.begin = batch.view().end_offset();
    if (!consume(batch)) return false;
  }
  return true;
}

}  // namespace bark
