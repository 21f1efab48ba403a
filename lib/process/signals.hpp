#pragma once

#include "base/cancellation.hpp"

// The stop signals: SIGINT, SIGTERM and SIGHUP. A command with no work to finish does not catch
// them, and dies at once.
namespace bark {

// From now on a stop signal only requests cancellation, and interrupts blocking calls. A second
// Ctrl-C kills. A signal that the parent process had ignored stays ignored.
void catch_stop_signals();

// The first stop signal that is caught requests this. A command puts it in its Context.
[[nodiscard]] Cancellation& cancellation_by_signal();

// The stop signal that was caught, or 0.
[[nodiscard]] int stop_signal();
[[nodiscard]] inline bool stop_requested() { return stop_signal() != 0; }

// Throws ErrorKind::interrupted if one was caught.
void throw_if_stopped();
// For poll(2): readable once we were asked to stop.
[[nodiscard]] int stop_descriptor();

// If a stop signal was caught, raises it again with its default action.
void die_if_stopped();

}  // namespace bark
