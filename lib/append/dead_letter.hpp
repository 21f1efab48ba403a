#pragma once

#include <string_view>

#include "record/record.hpp"

namespace bark {

// The record as a dead-letter topic gets it: with headers that say why it is there and where it
// came from. Those of earlier failures stay while all fit in dead_letter_header_allowance. The
// headers last until `storage` is next used.
[[nodiscard]] Record as_dead_letter(Record record, std::string_view reason, std::string_view source,
                                    HeadersBuilder& storage);

}  // namespace bark
