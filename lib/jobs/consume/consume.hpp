#pragma once

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "group/offsets/group.hpp"
#include "jobs/consume/delivery.hpp"
#include "jobs/read/read.hpp"

// Reading with commits: as a member of a group, or alone for the sake of a command.
namespace bark {

// Hands out the records of whichever partitions the membership gives us, and commits what was
// delivered: also before it throws, and when a signal has asked us to stop. Of the options, the
// filter, `limit`, `gaps`, `timeout` and `output` count here; the rest are for the membership.
// Throws ErrorKind::timed_out if the timeout passes before the limit is reached.
void consume(Membership& membership, const ReadOptions& options, Delivery& delivery,
             Reporter& reporter);

// The same with no group: all of the chosen partitions, and nothing remembered.
void consume_alone(Source& source, const ReadOptions& options, Delivery& delivery,
                   Reporter& reporter);

// What the options say to a group.
[[nodiscard]] JoinOptions join_options_of(const ReadOptions& options);

// How many records a member would be handed, if it were alone. It does not join, and writes
// nothing.
[[nodiscard]] std::int64_t count_unread(const Group& group, const ReadOptions& options,
                                        const JoinOptions& join);

}  // namespace bark
