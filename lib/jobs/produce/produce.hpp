#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/context.hpp"
#include "jobs/produce/input_router.hpp"
#include "jobs/produce/pace.hpp"

namespace bark {

struct ProduceOptions {
  // One record each. If there are any, no file is read.
  std::vector<std::string> values;
  std::vector<std::string> files;  // "-" is stdin
  InputOptions input;
  OnBadLine on_bad_line = OnBadLine::stop;
  Durability durability = Durability::synced;
  std::optional<Duration> linger;
  // The sink has an expectation: it gets one flush, and only if all of the input was read.
  bool all_or_nothing = false;
  InputWarnings::IsExpired is_expired;
};

// Appends the inputs' records to the sink. Once asked to stop, it stores the whole records that it
// has read, and returns. If it fails, it first does the same for the records before the failure,
// and the message says how many those are.
void produce(const ProduceOptions& options, const InputDestinations& destinations,
             const Context& context);
// Deprecated.
void produce(const ProduceOptions& options, const InputDestinations& outlets, Reporter& reporter);

}  // namespace bark
