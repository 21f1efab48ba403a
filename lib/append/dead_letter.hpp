#pragma once

#include <optional>
#include <string_view>

#include "record/record.hpp"

namespace bark {

// What a dead letter says of the worker that failed on it.
struct WorkerFailure {
  std::string_view group;  // may be empty
  Timestamp time;
  std::int64_t attempts = 0;
  std::optional<std::string_view> last_error_line;  // unset if no command ran
};

// Returns the record with the headers bark.error and bark.source added, and those of `worker`. Such
// headers from earlier failures are kept if all fit in dead_letter_header_allowance. The headers
// are valid until `storage` is next used.
[[nodiscard]] Record as_dead_letter(Record record, std::string_view reason, std::string_view source,
                                    HeadersBuilder& storage,
                                    const std::optional<WorkerFailure>& worker = {});

}  // namespace bark
