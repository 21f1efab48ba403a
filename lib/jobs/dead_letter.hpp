#pragma once

#include <string_view>

#include "record/record.hpp"

namespace bark {

// The record as a dead-letter topic gets it: with headers that say why it is there and where it
// came from. They last until `storage` is next used.
[[nodiscard]] inline Record as_dead_letter(Record record, std::string_view reason,
                                           std::string_view source, HeadersBuilder& storage) {
  storage.clear();
  storage.add(record.headers);
  storage.add("bark.error", reason);
  storage.add("bark.source", source);
  record.headers = storage.headers();
  record.partition = any_partition;
  return record;
}

}  // namespace bark
