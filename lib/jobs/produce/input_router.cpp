#include "jobs/produce/input_router.hpp"

#include <utility>

#include "append/dead_letter.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "text/display.hpp"

namespace bark {
namespace {

std::optional<InputRun> next_run(InputParser& parser, std::string_view source) try {
  return parser.next();
} catch (const Error& error) {
  throw error.prefixed(format("{}: ", source));
}

}  // namespace

template <class Call>
void InputRouter::call_sink(Call call) {
  const bool failed_before = std::exchange(sink_failed_, true);
  call();
  sink_failed_ = failed_before;
}

std::optional<Refusal> InputRouter::add(Records records, std::span<const Piece> pieces,
                                        const InputParser& parser) {
  std::optional<Refusal> refusal;
  try {
    call_sink([&] { refusal = destinations_.sink.add(records); });
  } catch (...) {
    resume_.add_records(pieces, parser.is_delimited());  // The sink may have stored some.
    throw;
  }
  const std::size_t taken = refusal ? refusal->index : records.size();
  resume_.add_records(pieces.first(taken), parser.is_delimited());
  awaiting_receipt_ += static_cast<std::int64_t>(taken);
  return refusal;
}

bool InputRouter::route(InputParser& parser, std::string_view source) {
  ItemTracker* const tracker = destinations_.tracker;
  bool any = false;
  while (const std::optional<InputRun> run = next_run(parser, source)) {
    any = true;
    route_records(*run, skip_stored(*run), parser, source);
    if (run->bad && tracker != nullptr && tracker->is_skipping()) {
      add_receipt_gap();
    } else if (run->bad) {
      handle_bad_line(*run->bad, parser, source);
    }
    if (run->bad && tracker != nullptr) tracker->pass(*run->bad);
    reach(parser.next_line());
    // Such a run is repeated as a whole, and never resumed at a line.
    if (tracker != nullptr || destinations_.is_atomic) resume_.forget_all();
  }
  reach(parser.next_line());
  return any;
}

void InputRouter::reach(std::int64_t line) const {
  if (destinations_.tracker != nullptr) destinations_.tracker->reach(line);
}

// Returns how many of the run's records an earlier run has stored.
std::size_t InputRouter::skip_stored(const InputRun& run) {
  ItemTracker* const tracker = destinations_.tracker;
  std::size_t count = 0;
  for (; tracker != nullptr && tracker->is_skipping() && count < run.records.size(); ++count) {
    tracker->pass(run.records[count], run.topics.empty() ? "" : run.topics[count]);
    add_receipt_gap();
  }
  return count;
}

void InputRouter::route_records(const InputRun& run, std::size_t first, const InputParser& parser,
                                std::string_view source) {
  ItemTracker* const tracker = destinations_.tracker;
  for (std::size_t next = first; next < run.records.size();) {
    reach(run.pieces[next].line);
    std::size_t count = run.records.size() - next;
    if (!run.topics.empty()) {
      select_topic(run.topics[next]);
      for (count = 1; next + count < run.records.size() && run.topics[next + count] == topic_;) {
        ++count;
      }
    }
    const Records records = run.records.subspan(next, count);
    const std::span<const Piece> pieces = run.pieces.subspan(next, count);
    if (tracker != nullptr) tracker->begin_add(records, pieces, topic_);
    std::optional<Refusal> refusal = add(records, pieces, parser);
    const std::size_t accepted = refusal ? refusal->index : count;
    if (tracker != nullptr) tracker->end_add(accepted);
    next += accepted;
    if (!refusal) continue;
    const Piece& piece = run.pieces[next];
    reach(piece.line);
    // Keeping a refused record unparsed would bypass the topic's rules.
    if (on_bad_line_ == OnBadLine::keep) {
      fail(ErrorKind::bad_input, "{}:{}: {}", source, piece.line, refusal->reason);
    }
    handle_bad_line({piece.line, piece.bytes, std::move(refusal->reason)}, parser, source);
    if (tracker != nullptr) tracker->pass(run.records[next], topic_);
    ++next;
  }
}

void InputRouter::select_topic(std::string_view name) {
  if (name == topic_) return;
  destinations_.sink.select_topic(name);
  topic_ = name;
}

void InputRouter::add_receipt_gap() {
  if (destinations_.receipts == nullptr) return;
  ++receipt_gaps_[awaiting_receipt_];
  ++gap_count_;
}

void InputRouter::handle_bad_line(const BadLine& bad, const InputParser& parser,
                                  std::string_view source) {
  reach(bad.first_line);
  const auto message = [&] {
    return format("{}:{}: {}", source, bad.line, reporter_.describe(bad.cause));
  };
  if (on_bad_line_ == OnBadLine::skip) {
    reporter_.warn(message() + "; skipped");
    resume_.add_skipped(bad.line);
  } else if (on_bad_line_ == OnBadLine::stop || !bad.bytes) {
    throw Error(ErrorKind::bad_input, message());
  } else if (const Record record = parser.verbatim(*bad.bytes); on_bad_line_ == OnBadLine::keep) {
    const Piece piece{*bad.bytes, bad.line};
    select_topic("");
    if (const std::optional<Refusal> refusal = add({&record, 1}, {&piece, 1}, parser)) {
      fail(ErrorKind::bad_input, "{}; it cannot be kept: {}", message(), refusal->reason);
    }
  } else if (const std::optional<Refusal> refusal = add_dead_letter(record, bad, source)) {
    fail(ErrorKind::bad_input, "{}; the dead-letter topic refuses it: {}", message(),
         refusal->reason);
  }
  ++bad_lines_;
  if (on_bad_line_ != OnBadLine::keep) add_receipt_gap();
}

std::optional<Refusal> InputRouter::add_dead_letter(Record record, const BadLine& bad,
                                                    std::string_view source) {
  record = as_dead_letter(record, reporter_.describe(bad.cause), format("{}:{}", source, bad.line),
                          dead_letter_headers_);
  std::optional<Refusal> refusal;
  // Track the line first: if the sink refuses it or fails, the input must resume here.
  resume_.add_dead_letter(bad.line);
  call_sink([&] {
    const std::optional<std::string>& topic = destinations_.dead_letter_topic;
    refusal = topic ? destinations_.sink.add_dead_letter(*topic, record)
                    : destinations_.dead_letters->add({&record, 1});
  });
  return refusal;
}

void InputRouter::flush() {
  call_sink([&] {
    destinations_.sink.flush();
    if (destinations_.dead_letters != nullptr) destinations_.dead_letters->flush();
  });
}

void InputRouter::sync() {
  call_sink([&] {
    destinations_.sink.sync();
    durable_ = destinations_.sink.stored();
    if (destinations_.dead_letters != nullptr) destinations_.dead_letters->sync();
  });
  durable_prefix_ = stored_prefix();
  resume_.forget(durable_prefix_);
  // A skipped line counts as stored only once all of the stored part has been compared.
  const bool is_comparing = destinations_.once != nullptr && destinations_.once->is_skipping();
  if (sink_failed_ || is_comparing || pending_receipts() == 0) return;
  try {
    print_receipts();
  } catch (const Error& error) {
    // A closed output is a real failure here, because receipts are acknowledgements.
    if (error.kind() == ErrorKind::interrupted) throw;
    throw Error(ErrorKind::failure, "receipts were lost: " + error.message());
  }
}

ResumeTracker::Prefix InputRouter::stored_prefix() const {
  return {destinations_.sink.stored_prefix(),
          destinations_.dead_letters == nullptr ? 0 : destinations_.dead_letters->stored_prefix()};
}

std::int64_t InputRouter::pending_receipts() const {
  return destinations_.receipts == nullptr ? 0 : awaiting_receipt_ + gap_count_;
}

void InputRouter::print_receipts() {
  Output& out = *destinations_.receipts;
  const std::vector<Receipt> receipts = destinations_.sink.take_receipts();
  const std::map<std::int64_t, std::int64_t> gaps = std::exchange(receipt_gaps_, {});
  awaiting_receipt_ = gap_count_ = 0;
  auto gap = gaps.begin();
  for (std::int64_t printed = 0;; ++printed) {
    if (gap != gaps.end() && gap->first == printed) {
      for (std::int64_t left = (gap++)->second; left > 0; --left) out.write("-\t-\n");
    }
    if (printed == std::ssize(receipts)) break;
    append_integer(out.buffer(), receipts[printed].partition);
    out.buffer().append('\t');
    append_integer(out.buffer(), receipts[printed].offset.value);
    out.write("\n");
  }
  out.flush();
}

std::string InputRouter::bad_line_summary() const {
  if (bad_lines_ == 0) return "";
  const std::string lines = format_count(bad_lines_, "bad line");
  if (on_bad_line_ == OnBadLine::skip) return "skipped " + lines;
  if (on_bad_line_ == OnBadLine::keep) return format("kept {} unparsed", lines);
  return format("sent {} to the dead-letter topic", lines);
}

}  // namespace bark
