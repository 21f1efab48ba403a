#include "text/framer.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/limits.hpp"
#include "base/units.hpp"

namespace bark {

PieceLimit PieceLimit::of_bytes(std::size_t record_bytes, std::size_t overhead) {
  PieceLimit limit;
  limit.record_bytes_ = record_bytes;
  limit.sure_bytes_ = limit.most_bytes_ = record_bytes + overhead;
  return limit;
}

PieceLimit PieceLimit::of_json(std::size_t record_bytes) {
  PieceLimit limit;
  limit.record_bytes_ = record_bytes;
  // The escape \u0000 takes six bytes for one, and base64 four for three.
  limit.most_bytes_ = 6 * record_bytes + 4 * kib;
  const std::size_t in_base64 = std::max<std::size_t>(record_bytes / 3 * 4, 64 * mib) + mib;
  limit.sure_bytes_ = std::min(limit.most_bytes_, in_base64);
  return limit;
}

inline void PieceLimit::Count::add(char byte) {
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

bool PieceLimit::allows(std::string_view piece) {
  if (piece.size() <= sure_bytes_) return true;
  if (piece.size() > most_bytes_) return false;
  Count count = count_;
  for (const char byte : piece.substr(count.scanned)) count.add(byte);
  count.scanned = piece.size();
  count_ = count;
  return count.bytes <= sure_bytes_;
}

BadLine PieceLimit::exceeded_at(std::int64_t line) const {
  return {line, std::nullopt,
          format("the record is larger than the topic's max.message.bytes of {}",
                 format_size(static_cast<std::int64_t>(record_bytes_)))};
}

}  // namespace bark
