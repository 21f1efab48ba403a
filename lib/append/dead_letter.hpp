#pragma once

#include <string_view>

#include "record/record.hpp"

namespace bark {

// Returns the record with the headers bark.error and bark.source added. Such headers from earlier
// failures are kept if all fit in dead_letter_header_allowance. The headers are valid until
// `storage` is next used.
[[nodiscard]] Record as_dead_letter(Record record, std::string_view reason, std::string_view source,
                                    HeadersBuilder& storage);

}  // namespace bark
