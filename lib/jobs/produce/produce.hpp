#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/context.hpp"
#include "jobs/produce/flush_scheduler.hpp"
#include "jobs/produce/input_router.hpp"

namespace bark {

// A record that later lines could still join is stored once its input has been quiet this long.
inline constexpr Duration quiet_period{1000};

struct ProduceOptions {
  // Each value is one record. They are stored before the files.
  std::vector<std::string> values;
  std::vector<std::string> files;  // "-" is stdin
  InputOptions input;
  bool decompress = false;  // text input is decompressed even without this
  OnBadLine on_bad_line = OnBadLine::stop;
  Durability durability = Durability::synced;
  std::optional<Duration> linger;
  // Set if the sink is atomic or has an Expectation. It is then flushed once, and only if all the
  // input was read.
  bool all_or_nothing = false;
  InputWarnings::IsExpired is_expired;
};

// Appends the input's records to the sink. If cancelled, it stores the complete records that it has
// read, and returns. On a failure it stores the records that precede it, and the error says how
// many.
void produce(const ProduceOptions& options, const InputDestinations& destinations,
             const Context& context);

}  // namespace bark
