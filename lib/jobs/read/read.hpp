#pragma once

#include <memory>
#include <optional>

#include "base/reporter.hpp"
#include "filter/filter.hpp"
#include "filter/filter_check.hpp"
#include "stream/position.hpp"
#include "stream/selection.hpp"

// Reading with no group: replay, tail and consume.
namespace bark {

// Takes what a reading command hands out.
class Receiver {
 public:
  Receiver() = default;
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  virtual ~Receiver() = default;

  // The records last for the call.
  virtual void receive(std::string_view topic, Records records) = 0;
  // There is nothing more to hand out just now.
  virtual void flush() = 0;
};

enum class AtEnd { stop, follow };
enum class Gaps { fail, skip };

struct ReadOptions {
  Selection selection;
  std::optional<Position> from;
  std::optional<Position> to;
  std::optional<std::int64_t> newest;  // start with this many records of all partitions together
  std::optional<std::int64_t> limit;   // stop after this many
  FilterOptions filter;
  std::shared_ptr<FilterCheck> filter_check;  // if set, it warns of records that cannot be tested
  Gaps gaps = Gaps::fail;
  AtEnd at_end = AtEnd::stop;
  std::optional<Duration> timeout;  // follow until nothing has come for this long
  std::optional<double> speed;      // keep the recorded pace, this many times faster
  const Output* output = nullptr;   // the work ends as soon as its reader leaves
};

// Hands out the chosen records, merged by time. Throws ErrorKind::timed_out if the timeout passes
// before the limit is reached. Returns early once a signal has asked us to stop.
void read_records(Source& source, const ReadOptions& options, Receiver& receiver,
                  Reporter& reporter);

// How many it would hand out.
[[nodiscard]] std::int64_t count_records(Source& source, const ReadOptions& options,
                                         Reporter& reporter);
// The same for a job that adds up several counts, and has the filter check report after the last.
[[nodiscard]] std::int64_t count_part_of_job(Source& source, const ReadOptions& options,
                                             Reporter& reporter);

}  // namespace bark
