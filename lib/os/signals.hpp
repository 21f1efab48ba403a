#pragma once

// SIGINT, SIGTERM and SIGHUP. A command with nothing to save leaves them alone, and dies at once.
namespace bark {

// From now on the first of these signals only asks us to stop, and interrupts blocking calls. A
// second Ctrl-C kills. A signal that our parent had ignored stays ignored.
void catch_stop_signals();

// The signal that asked us to stop, or 0.
[[nodiscard]] int stop_signal();
[[nodiscard]] inline bool stop_requested() { return stop_signal() != 0; }

// Throws Fault::interrupted if one has.
void throw_if_stopped();
// For poll(2): readable once we were asked to stop. It is -1 until signals are caught.
[[nodiscard]] int stop_descriptor();

// Dies by the signal that asked us to stop, if one did.
void die_if_stopped();

// Leaves those signals to the other threads, so that they interrupt the one that waits for input.
void block_stop_signals_in_thread();

}  // namespace bark
