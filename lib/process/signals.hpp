#pragma once

#include "base/cancellation.hpp"

// SIGINT, SIGTERM and SIGHUP. A command with nothing to save leaves them alone, and dies at once.
namespace bark {

// From now on the first of these signals only asks us to stop, and interrupts blocking calls. A
// second Ctrl-C kills. A signal that our parent had ignored stays ignored.
void catch_stop_signals();

// Requested by the first such signal that is caught. A command puts it in its Context.
[[nodiscard]] Cancellation& cancellation_by_signal();

// The signal that asked us to stop, or 0.
[[nodiscard]] int stop_signal();
[[nodiscard]] inline bool stop_requested() { return stop_signal() != 0; }

// Throws ErrorKind::interrupted if one has.
void throw_if_stopped();
// For poll(2): readable once we were asked to stop.
[[nodiscard]] int stop_descriptor();

// Dies by the signal that asked us to stop, if one did.
void die_if_stopped();

}  // namespace bark
