#include "jobs/produce/input_router.hpp"

#include <utility>

#include "append/dead_letter.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "text/display.hpp"

namespace bark {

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
  bool any = false;
  while (const std::optional<InputRun> run = parser.next()) {
    any = true;
    for (std::size_t next = 0; next < run->records.size(); ++next) {
      std::optional<Refusal> refusal =
          add(run->records.subspan(next), run->pieces.subspan(next), parser);
      if (!refusal) break;
      next += refusal->index;
      const Piece& piece = run->pieces[next];
      // Keeping a refused record unparsed would bypass the topic's rules.
      if (on_bad_line_ == OnBadLine::keep) {
        fail(ErrorKind::bad_input, "{}:{}: {}", source, piece.line, refusal->reason);
      }
      handle_bad_line({piece.line, piece.bytes, std::move(refusal->reason)}, parser, source);
    }
    if (run->bad) handle_bad_line(*run->bad, parser, source);
  }
  return any;
}

void InputRouter::handle_bad_line(const BadLine& bad, const InputParser& parser,
                                  std::string_view source) {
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
    if (const std::optional<Refusal> refusal = add({&record, 1}, {&piece, 1}, parser)) {
      fail(ErrorKind::bad_input, "{}; it cannot be kept: {}", message(), refusal->reason);
    }
  } else if (const std::optional<Refusal> refusal = add_dead_letter(record, bad, source)) {
    fail(ErrorKind::bad_input, "{}; the dead-letter topic refuses it: {}", message(),
         refusal->reason);
  }
  ++bad_lines_;
  if (destinations_.receipts != nullptr && on_bad_line_ != OnBadLine::keep) {
    receipt_gaps_.push_back(awaiting_receipt_);
  }
}

std::optional<Refusal> InputRouter::add_dead_letter(Record record, const BadLine& bad,
                                                    std::string_view source) {
  record = as_dead_letter(record, reporter_.describe(bad.cause), format("{}:{}", source, bad.line),
                          dead_letter_headers_);
  std::optional<Refusal> refusal;
  // Track the line first: if the sink refuses it or fails, the input must resume here.
  resume_.add_dead_letter(bad.line);
  call_sink([&] { refusal = destinations_.dead_letters->add({&record, 1}); });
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
  if (sink_failed_ || pending_receipts() == 0) return;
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
  return destinations_.receipts == nullptr ? 0 : awaiting_receipt_ + std::ssize(receipt_gaps_);
}

void InputRouter::print_receipts() {
  Output& out = *destinations_.receipts;
  const std::vector<Receipt> receipts = destinations_.sink.take_receipts();
  const std::vector<std::int64_t> gaps = std::exchange(receipt_gaps_, {});
  awaiting_receipt_ = 0;
  auto gap = gaps.begin();
  for (std::int64_t printed = 0;; ++printed) {
    for (; gap != gaps.end() && *gap == printed; ++gap) out.write("-\t-\n");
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
