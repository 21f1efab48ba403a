#pragma once

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "group/offsets/group.hpp"
#include "jobs/consume/delivery.hpp"
#include "jobs/read/options.hpp"

namespace bark {

// Sends the records of the assigned partitions to `delivery`, and commits those that arrive, even
// after an error or a cancellation. It uses the options' filter, `to`, `limit`, `gaps`, `timeout`,
// `delay` and `output`. Throws ErrorKind::timed_out if the time-out comes before the limit.
void consume(Membership& membership, const ReadOptions& options, Delivery& delivery);

// As consume(), but without a group: it reads all chosen partitions, and stores no offsets.
void consume_alone(Source& source, const ReadOptions& options, Delivery& delivery);

[[nodiscard]] JoinOptions join_options_of(const ReadOptions& options);

// Counts the records that a group's only member would get. It neither joins nor writes.
[[nodiscard]] std::int64_t count_unread(const Group& group, const ReadOptions& options,
                                        const JoinOptions& join);

}  // namespace bark
