#include "text/framer.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/limits.hpp"
#include "base/units.hpp"

namespace bark {

RawRecordLimit RawRecordLimit::of_bytes(std::size_t record_bytes, std::size_t overhead) {
  RawRecordLimit limit;
  limit.record_bytes_ = record_bytes;
  limit.safe_bytes_ = limit.max_bytes_ = record_bytes + overhead;
  return limit;
}

RawRecordLimit RawRecordLimit::of_json(std::size_t record_bytes) {
  RawRecordLimit limit;
  limit.record_bytes_ = record_bytes;
  // The escape \u0000 takes six bytes for one, and base64 four for three.
  limit.max_bytes_ = 6 * record_bytes + 4 * kib;
  const std::size_t in_base64 = std::max<std::size_t>(record_bytes / 3 * 4, 64 * mib) + mib;
  limit.safe_bytes_ = std::min(limit.max_bytes_, in_base64);
  return limit;
}

inline void RawRecordLimit::Count::add(char byte) {
  if (after_backslash) {
    after_backslash = false;
    escape_left = byte == 'u' ? 4 : 0;
  } else if (escape_left > 0) {
    --escape_left;
  } else if (!in_indentation || (byte != ' ' && byte != '\t')) {
    ++bytes;
    after_backslash = byte == '\\';
    in_indentation = byte == '\n';
  }
}

bool RawRecordLimit::allows(std::string_view piece) {
  if (piece.size() <= safe_bytes_) return true;
  if (piece.size() > max_bytes_) return false;
  Count count = count_;
  for (const char byte : piece.substr(count.scanned)) count.add(byte);
  count.scanned = piece.size();
  count_ = count;
  return count.bytes <= safe_bytes_;
}

BadLine RawRecordLimit::exceeded_at(std::int64_t line) const {
  return {line, std::nullopt,
          format("the record is larger than the topic's max.message.bytes of {}",
                 format_size(static_cast<std::int64_t>(record_bytes_)))};
}

}  // namespace bark
