#include "jobs/produce/produce.hpp"

#include <algorithm>
#include <new>

#include "base/error.hpp"
#include "base/units.hpp"
#include "process/input.hpp"
#include "process/signals.hpp"

namespace bark {
namespace {

class Producer {
 public:
  Producer(const ProduceOptions& options, const InputDestinations& outlets, const Context& context)
      : options_(options),
        sink_(outlets.sink),
        context_(context),
        reporter_(context.reporter),
        intake_(outlets, options.on_bad_line, reporter_),
        warnings_(reporter_, options.is_expired),
        pace_(options.durability, options.linger) {}

  void run() {
    try {
      take_values();
      for (const std::string& file : options_.files) {
        if (!context_.cancellation.requested()) take_file(file);
      }
      read_all_ = !context_.cancellation.requested();
      if (options_.all_or_nothing && !read_all_) return;
      settle();
    } catch (const Error& error) {
      // An expectation that failed says itself that nothing was stored.
      if (options_.all_or_nothing && error.kind() == ErrorKind::conflict) throw;
      throw error.reworded(error.message() + ("; " + salvage(error.kind())));
    } catch (const std::bad_alloc&) {
      fail(ErrorKind::failure, "out of memory; {}", salvage(ErrorKind::failure));
    }
    if (!intake_.bad_line_summary().empty()) reporter_.warn(outcome());
  }

 private:
  // These bound the memory that receipts and the records' positions in the input take.
  static constexpr std::int64_t most_receipts_owed = 256 * kib;
  static constexpr std::size_t most_positions_held = 512 * kib;

  void take_values() {
    const std::string name = reporter_.describe(hint(Hint::given_values_label));
    intake_.begin_input(name, InputUnit::value);
    InputParser parser(options_.input, sink_.limits(), &warnings_);
    const Timestamp now = context_.now();
    for (const std::string& value : options_.values) {
      parser.feed_piece(value, now);
      intake_.take(parser, name);
    }
  }

  [[nodiscard]] InputUnit unit_of_files() const {
    const std::string delimiter = options_.input.delimiter.value_or("\n");
    if (delimiter.empty()) return InputUnit::file;
    return delimiter == "\n" ? InputUnit::line : InputUnit::record;
  }

  void take_file(const std::string& file) {
    intake_.begin_input(Input::name_of(file), unit_of_files());
    Input input(file);
    if (input.is_terminal()) reporter_.note("reading records from the terminal; end with Ctrl-D");
    InputParser parser(options_.input, sink_.limits(), &warnings_);
    if (const std::optional<Timestamp> time = input.modified()) parser.set_modified(*time);
    std::int64_t total = 0;
    while (await(input)) {
      const std::span<char> room = parser.room();
      const std::optional<std::size_t> size = input.read(room);
      if (!size) continue;
      // Ctrl-C also ends our writer, perhaps in the middle of a line.
      if (*size == 0 && context_.cancellation.requested()) break;
      if (total < 2) check_for_utf16({room.data(), *size}, total, input, parser);
      if (*size == 0) {
        parser.finish(context_.now());
      } else {
        parser.commit(*size, context_.now());
      }
      if (intake_.take(parser, input.name())) pace_.note_read(*size, Clock::now());
      if (*size == 0) break;
      total += static_cast<std::int64_t>(*size);
      if (const std::int64_t whole = input.size().value_or(0); whole > 0) {
        reporter_.progress(input.name(), std::min(total, whole), whole);
      }
    }
  }

  void check_for_utf16(std::string_view bytes, std::int64_t read_before, const Input& input,
                       const InputParser& parser) {
    first_bytes_.resize(read_before);
    first_bytes_ += bytes.substr(0, 2);
    const bool whole = unit_of_files() == InputUnit::file;
    if (parser.reads_text() || whole || !starts_with_utf16_mark(first_bytes_)) return;
    reporter_.warn(format("{} looks like UTF-16, and is stored as the bytes it is", input.name()) +
                   hint(Hint::input_is_utf16));
  }

  // Does what falls due until there is more to read. False if we were asked to stop.
  bool await(const Input& input) {
    while (!context_.cancellation.requested()) {
      const bool ready = input.wait({});
      const Supply supply = input.size() ? Supply::file : ready ? Supply::flowing : Supply::dry;
      const std::optional<ProducePace::Plan> plan = next_plan(supply);
      if (plan && plan->when <= Clock::now()) {
        perform(plan->action);
      } else if (ready || input.wait(plan ? plan->when : Clock::time_point::max())) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::optional<ProducePace::Plan> next_plan(Supply supply) const {
    if (options_.all_or_nothing) return std::nullopt;
    if (intake_.receipts_owed() < most_receipts_owed &&
        intake_.positions_held() < most_positions_held) {
      return pace_.plan(supply);
    }
    const bool syncs = options_.durability != Durability::none;
    return ProducePace::Plan{syncs ? ProducePace::Action::sync : ProducePace::Action::flush, {}};
  }

  void perform(ProducePace::Action action) {
    if (action == ProducePace::Action::sync) {
      intake_.sync();
    } else {
      intake_.flush();
      if (options_.durability == Durability::none) intake_.forget_stored_positions();
    }
    pace_.note_done(action, Clock::now());
  }

  // After a sink has failed, only a sync waits for the batches that are under way.
  void settle() {
    if (options_.durability != Durability::none || intake_.sink_failed()) {
      intake_.sync();
    } else {
      intake_.flush();
    }
  }

  std::optional<Error> try_to_settle() {
    try {
      settle();
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  // Saves the records before a failure, and says how that went.
  std::string salvage(ErrorKind fault) {
    if (options_.all_or_nothing && sink_.stored() == 0) return "nothing was stored";
    if (!intake_.sink_failed()) {
      if (const std::optional<Error> error = try_to_settle()) reporter_.warn(error->message());
    }
    // This syncs what was appended before the sink failed. That failure has been reported.
    if (intake_.sink_failed() && try_to_settle() && options_.durability != Durability::none &&
        intake_.durable() < sink_.stored()) {
      return format("wrote {}, of which {} are known to be on disk; the first in doubt is {}",
                    format_count(sink_.stored(), "record"), intake_.durable(),
                    intake_.first_unsynced().place);
    }
    // The message for a bad line starts with that line.
    return fault == ErrorKind::bad_input && !intake_.sink_failed() ? outcome()
                                                                   : outcome() + advice();
  }

  [[nodiscard]] std::string advice() const {
    const ResumeTracker::ResumePoint point = intake_.first_unstored();
    if (point.is_past_all && read_all_) return ", which is all of the input";
    const std::int64_t later = sink_.stored() - point.records_before;
    if (later == 0) return "; go on from " + point.place;
    return format("; go on from {}, but {} after it {} stored too", point.place,
                  format_count(later, "record"), later == 1 ? "was" : "were");
  }

  [[nodiscard]] std::string outcome() const {
    const std::string bad_lines = intake_.bad_line_summary();
    return format("{}{}stored {}", bad_lines, bad_lines.empty() ? "" : ", and ",
                  format_count(sink_.stored(), "record"));
  }

  const ProduceOptions& options_;
  const Sink& sink_;
  const Context& context_;
  Reporter& reporter_;
  InputRouter intake_;
  InputWarnings warnings_;
  ProducePace pace_;
  std::string first_bytes_;  // of the input that is being read
  bool read_all_ = false;
};

}  // namespace

void produce(const ProduceOptions& options, const InputDestinations& outlets, Reporter& reporter) {
  produce(options, outlets, Context{reporter, cancellation_by_signal()});
}

void produce(const ProduceOptions& options, const InputDestinations& destinations,
             const Context& context) {
  Producer(options, destinations, context).run();
}

}  // namespace bark
