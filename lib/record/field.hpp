#pragma once

#include <cstring>

#include "base/varint.hpp"
#include "record/headers.hpp"

// A field is a key, a value, or half of a header: a varint length (-1 for null), then the bytes.
namespace bark {

inline std::size_t field_size(const NullableBytes& field) {
  return field ? varint_size(static_cast<std::int64_t>(field->size())) + field->size() : 1;
}

// Returns the end of what was written.
inline char* put_field(char* out, const NullableBytes& field) {
  if (!field) return put_varint(out, -1);
  out = put_varint(out, static_cast<std::int64_t>(field->size()));
  if (!field->empty()) std::memcpy(out, field->data(), field->size());
  return out + field->size();
}

// Reads a field and advances `at`. Returns false if the field runs past `end`.
[[gnu::always_inline]] inline bool get_field(const char*& at, const char* end,
                                             NullableBytes& field) {
  std::int64_t size = 0;
  if (!get_varint(at, end, size) || size > end - at) return false;
  if (size < 0) {
    field.reset();
  } else {
    field.emplace(at, static_cast<std::size_t>(size));
    at += size;
  }
  return true;
}

}  // namespace bark
