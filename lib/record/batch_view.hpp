#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/wire.hpp"
#include "codec/compression.hpp"
#include "record/record.hpp"

namespace bark {

// The byte position of each field in a batch's header (magic 2).
namespace batch_layout {
inline constexpr std::size_t base_offset = 0;
inline constexpr std::size_t length = 8;  // counts the bytes after itself
inline constexpr std::size_t leader_epoch = 12;
inline constexpr std::size_t magic = 16;
inline constexpr std::size_t crc = 17;
inline constexpr std::size_t attributes = 21;  // the CRC covers the batch from here on
inline constexpr std::size_t last_offset_delta = 23;
inline constexpr std::size_t base_timestamp = 27;
inline constexpr std::size_t max_timestamp = 35;
inline constexpr std::size_t producer_id = 43;
inline constexpr std::size_t producer_epoch = 51;
inline constexpr std::size_t base_sequence = 53;
inline constexpr std::size_t record_count = 57;
inline constexpr std::size_t records = 61;

inline constexpr std::uint16_t codec_mask = 0x07;
inline constexpr std::uint16_t log_append_bit = 0x08;
inline constexpr std::uint16_t transactional_bit = 0x10;
inline constexpr std::uint16_t control_bit = 0x20;
inline constexpr std::uint16_t delete_horizon_bit = 0x40;
}  // namespace batch_layout

inline constexpr std::int64_t sequence_mask = 0x7fffffff;

// The idempotent producer that wrote a batch. The defaults are Kafka's values for none.
struct ProducerStamp {
  std::int64_t id = -1;
  std::int16_t epoch = -1;
  std::int32_t base_sequence = -1;
};

// Reads the header of a batch in place. The bytes must hold at least the header.
class BatchView {
 public:
  explicit BatchView(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  // Returns the records as stored, which may be compressed.
  [[nodiscard]] std::string_view payload() const { return bytes_.substr(batch_layout::records); }

  [[nodiscard]] Offset base_offset() const { return {at<std::int64_t>(batch_layout::base_offset)}; }
  [[nodiscard]] std::int32_t last_offset_delta() const {
    return at<std::int32_t>(batch_layout::last_offset_delta);
  }
  // Returns the next batch's base offset, even if compaction has removed records from this one.
  [[nodiscard]] Offset end_offset() const { return base_offset() + last_offset_delta() + 1; }
  // Returns the size of the whole batch according to its length field.
  [[nodiscard]] std::int64_t stated_size() const {
    return std::int64_t{at<std::int32_t>(batch_layout::length)} + 12;
  }
  [[nodiscard]] std::int32_t leader_epoch() const {
    return at<std::int32_t>(batch_layout::leader_epoch);
  }
  [[nodiscard]] int magic() const { return at<std::uint8_t>(batch_layout::magic); }
  [[nodiscard]] std::uint32_t crc() const { return at<std::uint32_t>(batch_layout::crc); }
  [[nodiscard]] std::int32_t record_count() const {
    return at<std::int32_t>(batch_layout::record_count);
  }
  [[nodiscard]] Timestamp base_timestamp() const {
    return {at<std::int64_t>(batch_layout::base_timestamp)};
  }
  [[nodiscard]] Timestamp max_timestamp() const {
    return {at<std::int64_t>(batch_layout::max_timestamp)};
  }
  [[nodiscard]] ProducerStamp producer() const {
    return {at<std::int64_t>(batch_layout::producer_id),
            at<std::int16_t>(batch_layout::producer_epoch),
            at<std::int32_t>(batch_layout::base_sequence)};
  }

  // Returns the base sequence of the producer's next batch. Sequences wrap at 2^31.
  [[nodiscard]] std::int32_t next_sequence() const {
    const std::int64_t next = std::int64_t{producer().base_sequence} + last_offset_delta() + 1;
    return static_cast<std::int32_t>(next & sequence_mask);
  }

  [[nodiscard]] std::uint16_t attributes() const {
    return at<std::uint16_t>(batch_layout::attributes);
  }
  // The result may be out of range in a damaged batch.
  [[nodiscard]] Codec codec() const {
    return static_cast<Codec>(attributes() & batch_layout::codec_mask);
  }
  [[nodiscard]] TimestampType timestamp_type() const {
    return has(batch_layout::log_append_bit) ? TimestampType::log_append : TimestampType::create;
  }
  // Returns the timestamp of all records of a LogAppendTime batch.
  [[nodiscard]] std::optional<Timestamp> log_append_time() const {
    if (timestamp_type() == TimestampType::create) return std::nullopt;
    return max_timestamp();
  }
  [[nodiscard]] bool is_transactional() const { return has(batch_layout::transactional_bit); }
  [[nodiscard]] bool is_control() const { return has(batch_layout::control_bit); }
  // Returns the time from which compaction may drop this batch's tombstones.
  [[nodiscard]] std::optional<Timestamp> delete_horizon() const {
    if (!has(batch_layout::delete_horizon_bit)) return std::nullopt;
    return base_timestamp();
  }

 private:
  template <class Integer>
  [[nodiscard]] Integer at(std::size_t position) const {
    return load_big<Integer>(bytes_.data() + position);
  }
  [[nodiscard]] bool has(std::uint16_t bit) const { return (attributes() & bit) != 0; }

  std::string_view bytes_;
};

}  // namespace bark
