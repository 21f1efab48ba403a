#pragma once

#include <memory>
#include <optional>

#include "filter/filter.hpp"
#include "filter/filter_check.hpp"
#include "process/output.hpp"
#include "stream/gaps.hpp"
#include "stream/position.hpp"
#include "stream/selection.hpp"

namespace bark {

enum class AtEnd { stop, follow };

struct ReadOptions {
  Selection selection;
  std::optional<Position> from;
  std::optional<Position> to;
  std::optional<std::int64_t> newest;  // start with this many records of all partitions together
  std::optional<std::int64_t> limit;   // stop after this many records
  FilterOptions filter;
  std::shared_ptr<FilterCheck> filter_check;  // if set, it warns of records that cannot be tested
  Gaps gaps = Gaps::fail;
  AtEnd at_end = AtEnd::stop;
  std::optional<Duration> timeout;  // stop following when no record has come for this long
  std::optional<Duration> delay;    // a consumer gets a record only once it is this old
  std::optional<double> speed;      // keep the recorded pace, this many times faster
  const Output* output = nullptr;   // the job ends as soon as this output's reader leaves

  [[nodiscard]] bool follows() const { return at_end == AtEnd::follow; }
};

}  // namespace bark
