#pragma once

#include <cstddef>

#include "record/record.hpp"

// A dead letter gains headers that say why and where it failed. They must not make a record that
// fitted in its topic too large to be dead-lettered or retried.
namespace bark {

// This many bytes of those headers do not count toward max.message.bytes.
inline constexpr std::size_t dead_letter_header_allowance = 4096;

[[nodiscard]] std::size_t size_without_dead_letter_headers(const Record& record);

// Checks the record against max.message.bytes, with the allowance.
[[nodiscard]] bool fits_message_limit(const Record& record, std::size_t limit);

// The result's headers are valid until `storage` is next used.
[[nodiscard]] Record without_dead_letter_headers(Record record, HeadersBuilder& storage);

}  // namespace bark
