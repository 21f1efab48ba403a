#include "jobs/produce.hpp"

#include <algorithm>
#include <new>

#include "base/error.hpp"
#include "base/units.hpp"
#include "os/input.hpp"
#include "os/signals.hpp"

namespace bark {
namespace {

class Producer {
 public:
  Producer(const ProduceOptions& options, const IntakeOutlets& outlets, Reporter& reporter)
      : options_(options),
        sink_(outlets.sink),
        reporter_(reporter),
        intake_(outlets, options.on_bad_line, reporter),
        pace_(options.durability, options.linger) {}

  void run() {
    try {
      take_values();
      for (const std::string& file : options_.files) {
        if (!stop_requested()) take_file(file);
      }
      if (options_.all_or_nothing && stop_requested()) return;
      settle();
    } catch (const Error& error) {
      // An expectation that failed says itself that nothing was stored.
      if (options_.all_or_nothing && error.fault() == Fault::conflict) throw;
      throw Error(error.fault(), bark::format("{}; {}", error.what(), salvage()),
                  error.system_code());
    } catch (const std::bad_alloc&) {
      fail(Fault::failure, "out of memory; {}", salvage());
    }
    if (!intake_.bad_line_summary().empty()) reporter_.warn(outcome());
  }

 private:
  // Bounds the memory that receipts take.
  static constexpr std::int64_t most_receipts_owed = 256 * kib;

  void take_values() {
    InputParser parser(options_.input, sink_.limits());
    const Timestamp now = wall_time();
    for (const std::string& value : options_.values) {
      parser.feed_piece(value, now);
      intake_.take(parser, "--value");
    }
  }

  void take_file(const std::string& file) {
    Input input(file);
    if (input.is_terminal()) reporter_.note("reading records from the terminal; end with Ctrl-D");
    InputParser parser(options_.input, sink_.limits());
    std::int64_t total = 0;
    while (await(input)) {
      const std::span<char> room = parser.room();
      const std::optional<std::size_t> size = input.read(room);
      if (!size) continue;
      // Ctrl-C also ends our writer, perhaps in the middle of a line.
      if (*size == 0 && stop_requested()) break;
      if (total < 2) check_for_utf16({room.data(), *size}, total, input, parser);
      if (*size == 0) {
        parser.finish(wall_time());
      } else {
        parser.commit(*size, wall_time());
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
    const bool whole = options_.input.delimiter && options_.input.delimiter->empty();
    if (parser.reads_text() || whole || !starts_with_utf16_mark(first_bytes_)) return;
    reporter_.warn(bark::format(
        "{} looks like UTF-16, and is stored as the bytes it is; to read it as text, use --text",
        input.name()));
  }

  // Does what falls due until there is more to read. False if we were asked to stop.
  bool await(const Input& input) {
    while (!stop_requested()) {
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
    if (intake_.receipts_owed() < most_receipts_owed) return pace_.plan(supply);
    return ProducePace::Plan{ProducePace::Action::sync, {}};
  }

  void perform(ProducePace::Action action) {
    if (action == ProducePace::Action::sync) {
      intake_.sync();
    } else {
      intake_.flush();
    }
    pace_.note_done(action, Clock::now());
  }

  void settle() {
    if (options_.durability != Durability::none) {
      intake_.sync();
    } else if (!intake_.sink_failed()) {
      intake_.flush();
    }
  }

  // Saves the records before a failure, and says how that went.
  std::string salvage() {
    if (options_.all_or_nothing && sink_.stored() == 0) return "nothing was stored";
    const bool sink_had_failed = intake_.sink_failed();
    try {
      settle();
    } catch (const Error& error) {
      if (!sink_had_failed) reporter_.warn(error.what());
      if (options_.durability != Durability::none && intake_.durable() < sink_.stored()) {
        return bark::format("wrote {}, of which {} are known to be on disk",
                            format_count(sink_.stored(), "record"), intake_.durable());
      }
    }
    return outcome();
  }

  [[nodiscard]] std::string outcome() const {
    const std::string bad_lines = intake_.bad_line_summary();
    return bark::format("{}{}stored {}", bad_lines, bad_lines.empty() ? "" : ", and ",
                        format_count(sink_.stored(), "record"));
  }

  const ProduceOptions& options_;
  const Sink& sink_;
  Reporter& reporter_;
  Intake intake_;
  ProducePace pace_;
  std::string first_bytes_;  // of the input that is being read
};

}  // namespace

void produce(const ProduceOptions& options, const IntakeOutlets& outlets, Reporter& reporter) {
  Producer(options, outlets, reporter).run();
}

}  // namespace bark
