// The loop reads each input into an InputParser, passes the records to an InputRouter, and flushes
// or syncs when the FlushScheduler says so.
#include "jobs/produce/produce.hpp"

#include <algorithm>
#include <new>

#include "base/error.hpp"
#include "base/units.hpp"
#include "jobs/produce/decompressor.hpp"
#include "process/input.hpp"
#include "process/signals.hpp"

namespace bark {
namespace {

class Producer {
 public:
  Producer(const ProduceOptions& options, const InputDestinations& destinations,
           const Context& context)
      : options_(options),
        sink_(destinations.sink),
        once_(destinations.once),
        is_atomic_(destinations.is_atomic),
        context_(context),
        reporter_(context.reporter),
        router_(destinations, options.on_bad_line, reporter_),
        warnings_(reporter_, options.is_expired),
        scheduler_(options.durability, options.linger) {}

  void run() {
    try {
      read_values();
      for (const std::string& file : options_.files) {
        if (!is_cancelled()) read_file_operand(file);
      }
      read_all_ = !is_cancelled();
      if (options_.all_or_nothing && !read_all_) return;
      if (once_ != nullptr && read_all_) once_->check_complete();
      flush_or_sync();
      if (once_ != nullptr && read_all_) once_->touch();
    } catch (const Error& error) {
      if (states_its_outcome(error)) throw;
      throw error.reworded(error.message() + "; " + store_after_failure(error.kind()));
    } catch (const std::bad_alloc&) {
      throw Error(ErrorKind::failure, "out of memory; " + store_after_failure(ErrorKind::failure));
    }
    if (!router_.bad_line_summary().empty()) reporter_.warn(outcome());
  }

 private:
  using Action = FlushScheduler::Action;

  static constexpr std::int64_t mark_bytes = 4;  // that show an encoding or a codec
  // These bound the memory for receipts and for input positions.
  static constexpr std::int64_t max_pending_receipts = 256 * kib;
  static constexpr std::size_t max_tracked_positions = 512 * kib;

  [[nodiscard]] bool is_cancelled() const { return context_.cancellation.requested(); }

  [[nodiscard]] bool states_its_outcome(const Error& error) const {
    if (error.kind() == ErrorKind::conflict) return options_.all_or_nothing || once_ != nullptr;
    return is_atomic_ && (error.code() == ErrorCode::outcome_unknown ||
                          error.code() == ErrorCode::decided_but_unfinished);
  }

  void read_values() {
    const std::string name = reporter_.describe(hint(Hint::given_values_label));
    router_.begin_input(name, InputUnit::value);
    InputParser parser(options_.input, sink_.limits(), &warnings_);
    const Timestamp now = context_.now();
    for (const std::string& value : options_.values) {
      parser.feed_piece(value, now);
      router_.route(parser, name);
    }
  }

  [[nodiscard]] InputUnit unit_of_files() const {
    const std::string delimiter = options_.input.delimiter.value_or("\n");
    if (delimiter.empty()) return InputUnit::file;
    return delimiter == "\n" ? InputUnit::line : InputUnit::record;
  }

  void read_file_operand(const std::string& file) {
    router_.begin_input(Input::name_of(file), unit_of_files());
    Input input(file);
    if (input.is_terminal()) reporter_.note("reading records from the terminal; end with Ctrl-D");
    InputParser parser(options_.input, sink_.limits(), &warnings_);
    if (const std::optional<Timestamp> time = input.modified()) parser.set_modified(*time);
    std::optional<Decompressor> decompressor;
    if (options_.decompress || parser.reads_text()) decompressor.emplace(input.name());
    std::int64_t total = 0;
    while (wait_for_input(input, parser)) {
      const std::span<char> room = parser.room();
      const std::optional<std::size_t> size = input.read(room);
      if (!size) continue;
      // Ctrl-C also ends the process that writes the input, perhaps in the middle of a line.
      if (*size == 0 && is_cancelled()) break;
      const std::string_view bytes(room.data(), *size);
      if (total < mark_bytes && !decompressor) check_first_bytes(bytes, total, input);
      if (decompressor && !decompressor->is_transparent()) {
        decompressor->add(bytes);
        if (!route_decompressed(*decompressor, parser, input)) break;
      } else if (*size > 0) {
        parser.commit(*size, context_.now());
        route(parser, input, *size);
      }
      if (*size == 0) {
        parser.finish(context_.now());
        return route(parser, input, 0);
      }
      total += static_cast<std::int64_t>(*size);
      if (const std::int64_t whole = input.size().value_or(0); whole > 0) {
        reporter_.progress(input.name(), std::min(total, whole), whole);
      }
    }
    if (can_pause(input, parser)) pause(input, parser);
  }

  void route(InputParser& parser, const Input& input, std::size_t bytes) {
    if (router_.route(parser, input.name())) scheduler_.on_read(bytes, Clock::now());
  }

  // One read can hold any amount, so this also flushes on schedule. Returns false if cancelled.
  bool route_decompressed(Decompressor& decompressor, InputParser& parser, const Input& input) {
    while (const std::size_t size = decompressor.read(parser.room())) {
      parser.commit(size, context_.now());
      route(parser, input, size);
      if (is_cancelled()) return false;
      const auto plan = next_plan(InputReadiness::file);
      if (plan && plan->when <= Clock::now()) perform(plan->action);
    }
    return true;
  }

  // A run that may be repeated must divide its input the same way each time, so it never pauses.
  [[nodiscard]] bool can_pause(const Input& input, const InputParser& parser) const {
    return parser.awaits_pause() && !input.size() && once_ == nullptr && !options_.all_or_nothing;
  }

  void pause(const Input& input, InputParser& parser) {
    parser.pause();
    route(parser, input, 0);
  }

  // For input that is stored as bytes.
  void check_first_bytes(std::string_view bytes, std::int64_t read_before, const Input& input) {
    first_bytes_.resize(read_before);
    const auto looks_like = [&]() -> std::string_view {
      if (starts_with_utf16_mark(first_bytes_)) return "UTF-16";
      const Codec codec = codec_of_file(first_bytes_);
      return codec == Codec::none ? "" : name_of(codec);
    };
    if (!looks_like().empty() || unit_of_files() == InputUnit::file) return;
    first_bytes_ += bytes.substr(0, mark_bytes);
    const std::string_view kind = looks_like();
    if (kind.empty()) return;
    reporter_.warn(
        format("{} looks like {}, and is stored as the bytes it is", input.name(), kind) +
        hint(kind == "UTF-16" ? Hint::input_is_utf16 : Hint::input_is_compressed));
  }

  // Flushes and syncs on schedule until input is ready. Returns false if cancelled.
  bool wait_for_input(const Input& input, InputParser& parser) {
    constexpr Clock::time_point never = Clock::time_point::max();
    Clock::time_point pause_at = can_pause(input, parser) ? Clock::now() + quiet_period : never;
    while (!is_cancelled()) {
      const bool ready = input.wait({});
      const InputReadiness stream_state = ready ? InputReadiness::readable : InputReadiness::idle;
      const auto plan = next_plan(input.size() ? InputReadiness::file : stream_state);
      if (plan && plan->when <= Clock::now()) {
        perform(plan->action);
      } else if (ready || input.wait(std::min(pause_at, plan ? plan->when : never))) {
        return true;
      } else if (pause_at <= Clock::now()) {
        pause_at = never;
        pause(input, parser);
      }
    }
    return false;
  }

  [[nodiscard]] std::optional<FlushScheduler::Plan> next_plan(InputReadiness input_state) const {
    if (options_.all_or_nothing || (once_ != nullptr && once_->is_skipping())) return std::nullopt;
    if (router_.pending_receipts() < max_pending_receipts &&
        router_.tracked_positions() < max_tracked_positions) {
      return scheduler_.plan(input_state);
    }
    const bool syncs = options_.durability != Durability::none;
    return FlushScheduler::Plan{syncs ? Action::sync : Action::flush, {}};
  }

  void perform(Action action) {
    if (action == Action::sync) {
      router_.sync();
    } else {
      router_.flush();
      if (options_.durability == Durability::none) router_.forget_stored_positions();
    }
    scheduler_.on_done(action, Clock::now());
  }

  // After a sink has failed, only sync() may be called. It waits for the batches in flight.
  void flush_or_sync() {
    if (options_.durability != Durability::none || router_.sink_failed()) {
      router_.sync();
    } else {
      router_.flush();
    }
  }

  std::optional<Error> try_flush_or_sync() {
    try {
      flush_or_sync();
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  // Stores the records that precede a failure, and returns the outcome for the error message.
  Message store_after_failure(ErrorKind kind) {
    if (options_.all_or_nothing && sink_.stored() == 0) return "nothing was stored";
    if (is_atomic_) {
      return kind == ErrorKind::not_found ? "all records for other topics were stored"
                                          : outcome() + ", which is all of the input";
    }
    if (!router_.sink_failed()) {
      if (const std::optional<Error> error = try_flush_or_sync()) reporter_.warn(error->message());
    }
    if (once_ != nullptr && (kind != ErrorKind::bad_input || router_.sink_failed())) {
      return "a part of the input may be stored" + hint(Hint::once_resumes);
    }
    // Sync what was appended before the sink failed. That failure has already been reported.
    if (router_.sink_failed() && try_flush_or_sync() && options_.durability != Durability::none &&
        router_.durable() < sink_.stored()) {
      return format("wrote {}, of which {} are known to be on disk; the first in doubt is {}",
                    format_count(sink_.stored(), "record"), router_.durable(),
                    router_.first_unsynced().location);
    }
    // A bad line's message already names the line to resume from.
    return kind == ErrorKind::bad_input && !router_.sink_failed() ? outcome()
                                                                  : outcome() + resume_advice();
  }

  [[nodiscard]] std::string resume_advice() const {
    const ResumeTracker::ResumePoint point = router_.first_unstored();
    if (point.is_past_all && read_all_) return ", which is all of the input";
    const std::int64_t later = sink_.stored() - point.records_before;
    if (later == 0) return "; go on from " + point.location;
    return format("; go on from {}, but {} after it {} stored too", point.location,
                  format_count(later, "record"), later == 1 ? "was" : "were");
  }

  [[nodiscard]] std::string outcome() const {
    const std::string bad_lines = router_.bad_line_summary();
    return format("{}{}stored {}", bad_lines, bad_lines.empty() ? "" : ", and ",
                  format_count(sink_.stored(), "record"));
  }

  const ProduceOptions& options_;
  const Sink& sink_;
  OnceTracker* once_;
  bool is_atomic_;
  const Context& context_;
  Reporter& reporter_;
  InputRouter router_;
  InputWarnings warnings_;
  FlushScheduler scheduler_;
  std::string first_bytes_;  // of the input that is being read
  bool read_all_ = false;
};

}  // namespace

void produce(const ProduceOptions& options, const InputDestinations& destinations,
             const Context& context) {
  Producer(options, destinations, context).run();
}

}  // namespace bark
