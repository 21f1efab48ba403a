#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "append/sink.hpp"
#include "base/reporter.hpp"
#include "jobs/produce/once_tracker.hpp"
#include "jobs/produce/resume_tracker.hpp"
#include "process/output.hpp"
#include "text/input_parser.hpp"

namespace bark {

enum class OnBadLine {
  stop,
  skip,
  keep,  // store the line unparsed
  park,  // send the line to the dead-letter topic
};

struct InputDestinations {
  Sink& sink;
  Sink* dead_letters = nullptr;  // for OnBadLine::park
  // Gets a "PARTITION<TAB>OFFSET" line for each record. A line that is skipped, dead-lettered or
  // stored already gets "-<TAB>-", so that input lines and receipts stay aligned.
  Output* receipts = nullptr;
  // In place of `dead_letters`, for a sink that takes them with add_dead_letter().
  std::optional<std::string> dead_letter_topic;
  ItemTracker* tracker = nullptr;  // the sink's
  OnceTracker* once = nullptr;     // the same, if it is of this kind
  bool is_atomic = false;
};

// Sends parsed records to the sink, handles bad lines, prints receipts, and tracks how much of the
// input is stored.
class InputRouter {
 public:
  InputRouter(InputDestinations destinations, OnBadLine on_bad_line, Reporter& reporter)
      : destinations_(std::move(destinations)), on_bad_line_(on_bad_line), reporter_(reporter) {}

  // Call before each input.
  void begin_input(std::string name, InputUnit unit) { resume_.begin_input(std::move(name), unit); }
  // Routes everything that the parser has ready, and returns whether there was anything. A bad line
  // that cannot be handled throws ErrorKind::bad_input, as "SOURCE:LINE: cause".
  bool route(InputParser& parser, std::string_view source);

  void flush();
  // Syncs both sinks, and prints the receipts.
  void sync();
  // How many receipts the next sync() would print.
  [[nodiscard]] std::int64_t pending_receipts() const;

  // Whether a sink has thrown, after which it can only be synced.
  [[nodiscard]] bool sink_failed() const { return sink_failed_; }
  // How many records the last sync() covered.
  [[nodiscard]] std::int64_t durable() const { return durable_; }
  // For example "skipped 2 bad lines", or "" if there were none.
  [[nodiscard]] std::string bad_line_summary() const;

  // Where to resume: at the first input that is not stored, or not known to be durable.
  [[nodiscard]] ResumeTracker::ResumePoint first_unstored() const {
    return resume_.resume_point(stored_prefix());
  }
  [[nodiscard]] ResumeTracker::ResumePoint first_unsynced() const {
    return resume_.resume_point(durable_prefix_);
  }
  // How many input positions are held in memory. sync() frees them.
  [[nodiscard]] std::size_t tracked_positions() const { return resume_.entries(); }
  // Frees the positions of stored records without a sync. first_unsynced() is invalid afterwards.
  void forget_stored_positions() { resume_.forget(stored_prefix()); }

 private:
  [[nodiscard]] ResumeTracker::Prefix stored_prefix() const;
  template <class Call>
  void call_sink(Call call);
  [[nodiscard]] std::optional<Refusal> add(Records records, std::span<const Piece> pieces,
                                           const InputParser& parser);
  [[nodiscard]] std::size_t skip_stored(const InputRun& run);
  void route_records(const InputRun& run, std::size_t first, const InputParser& parser,
                     std::string_view source);
  void reach(std::int64_t line) const;
  void select_topic(std::string_view name);
  void add_receipt_gap();
  void handle_bad_line(const BadLine& bad, const InputParser& parser, std::string_view source);
  [[nodiscard]] std::optional<Refusal> add_dead_letter(Record record, const BadLine& bad,
                                                       std::string_view source);
  void print_receipts();

  InputDestinations destinations_;
  OnBadLine on_bad_line_;
  Reporter& reporter_;
  HeadersBuilder dead_letter_headers_;
  std::int64_t bad_lines_ = 0;
  std::int64_t durable_ = 0;
  ResumeTracker resume_;
  ResumeTracker::Prefix durable_prefix_;
  std::int64_t awaiting_receipt_ = 0;  // records added since receipts were last printed
  // The lines with no record since then, by the number of records before them.
  std::map<std::int64_t, std::int64_t> receipt_gaps_;
  std::int64_t gap_count_ = 0;
  std::string topic_;  // that the sink has selected
  bool sink_failed_ = false;
};

}  // namespace bark
