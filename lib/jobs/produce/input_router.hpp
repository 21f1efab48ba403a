#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "append/sink.hpp"
#include "base/reporter.hpp"
#include "jobs/produce/resume.hpp"
#include "process/output.hpp"
#include "text/input_parser.hpp"

namespace bark {

enum class OnBadLine {
  stop,
  skip,
  keep,  // store it as it is
  park,  // in the dead-letter topic
};

struct InputDestinations {
  Sink& sink;
  Sink* dead_letters = nullptr;  // for OnBadLine::park
  // For "PARTITION<TAB>OFFSET" lines, if the sink gives receipts. A bad line that is skipped or
  // parked gets "-<TAB>-", so that lines and receipts stay in step.
  Output* receipts = nullptr;
};

// Takes what parsers give to where it belongs, and keeps the count.
class InputRouter {
 public:
  InputRouter(const InputDestinations& outlets, OnBadLine on_bad_line, Reporter& reporter)
      : outlets_(outlets), on_bad_line_(on_bad_line), reporter_(reporter) {}

  // Call before each input.
  void begin_input(std::string name, InputUnit unit) { resume_.begin_input(std::move(name), unit); }
  // Takes all that the parser has, and tells whether that was anything. A bad line that can go
  // nowhere throws ErrorKind::bad_input, with `source` and the line's number in front of the cause.
  bool take(InputParser& parser, std::string_view source);

  void flush();
  // Also prints the receipts.
  void sync();
  // How many receipts the next sync() would print.
  [[nodiscard]] std::int64_t receipts_owed() const;

  // Whether a sink has thrown, after which it can only be synced.
  [[nodiscard]] bool sink_failed() const { return sink_failed_; }
  // How many records the last sync() covered.
  [[nodiscard]] std::int64_t durable() const { return durable_; }
  // What became of the bad lines, as in "skipped 2 bad lines", or "" if there were none.
  [[nodiscard]] std::string bad_line_summary() const;

  // The first piece of the input that is not stored, and the first that is not known to be durable.
  [[nodiscard]] ResumeTracker::ResumePoint first_unstored() const {
    return resume_.resume_point(stored_prefix());
  }
  [[nodiscard]] ResumeTracker::ResumePoint first_unsynced() const {
    return resume_.resume_point(durable_prefix_);
  }
  // The memory behind those, in entries. sync() frees it.
  [[nodiscard]] std::size_t positions_held() const { return resume_.entries(); }
  // Frees what it can without a sync. first_unsynced() may not be called after this.
  void forget_stored_positions() { resume_.forget(stored_prefix()); }

 private:
  [[nodiscard]] ResumeTracker::Prefix stored_prefix() const;
  template <class Call>
  void call_sink(Call call);
  [[nodiscard]] std::optional<Refusal> add(Records records, std::span<const Piece> pieces,
                                           const InputParser& parser);
  void handle(const BadLine& bad, const InputParser& parser, std::string_view source);
  [[nodiscard]] std::optional<Refusal> park(Record record, const BadLine& bad,
                                            std::string_view source);
  void print_receipts();

  InputDestinations outlets_;
  OnBadLine on_bad_line_;
  Reporter& reporter_;
  HeadersBuilder dead_letter_headers_;
  std::int64_t bad_lines_ = 0;
  std::int64_t durable_ = 0;
  ResumeTracker resume_;
  ResumeTracker::Prefix durable_prefix_;
  std::int64_t unreceipted_ = 0;            // records that were added since the last receipts
  std::vector<std::int64_t> receipt_gaps_;  // for each bad line since then, how many came before it
  bool sink_failed_ = false;
};

}  // namespace bark
