#include "text/input_parser.hpp"

#include <algorithm>
#include <utility>

#include "base/literal.hpp"
#include "text/delimited_framer.hpp"
#include "text/json_framer.hpp"

namespace bark {
namespace {

// Larger reads fall out of the processor's cache before they are encoded.
constexpr std::size_t input_read_bytes = 256 * kib;

bool input_is_json(const InputOptions& options, SinkLimits limits) {
  return !options.key_delimiter &&
         (options.envelopes || options.key_field || options.time_field || limits.has_schema);
}

TextDecoder text_decoder_for(const InputOptions& options) {
  std::string delimiter = options.delimiter.value_or("");
  if (delimiter.empty()) delimiter = "\n";
  const auto has = [](std::string_view text, char byte) {
    return text.find(byte) != std::string_view::npos;
  };
  const bool zeros_are_data = has(delimiter, '\0') || has(options.key_delimiter.value_or(""), '\0');
  return {zeros_are_data ? std::nullopt : std::optional(delimiter.back()),
          has(delimiter, '\n') && !has(delimiter, '\r') ? LineEnds::unify : LineEnds::keep};
}

// Records are assumed to be objects, unless the field's path starts with an array index.
char record_opener(const InputOptions& options) {
  const std::optional<FieldPath>& path = options.key_field ? options.key_field : options.time_field;
  const bool indexed = path && !path->steps().empty() && path->steps().front().index;
  return indexed && !options.envelopes ? '[' : '{';
}

}  // namespace

InputParser::InputParser(const InputOptions& options, SinkLimits limits, InputWarnings* warnings)
    : options_(options), limits_(limits), warnings_(warnings), records_(options, warnings) {
  if (options.text || options.key_delimiter || input_is_json(options, limits)) {
    decoder_ = text_decoder_for(options);
  }
}

void InputParser::drop_consumed() {
  text_.drop_front(consumed_);
  decoded_ -= std::exchange(consumed_, 0);
}

std::span<char> InputParser::room() {
  drop_consumed();
  return {text_.room(input_read_bytes), input_read_bytes};
}

void InputParser::commit(std::size_t bytes, Timestamp now) {
  text_.grow(bytes);
  now_ = now;
  decoded_ = decoder_ ? decoder_->decode(text_, decoded_, flow_) : text_.size();
}

void InputParser::feed(std::string_view bytes, Timestamp now) {
  drop_consumed();
  text_.append(bytes);
  commit(0, now);
}

void InputParser::finish(Timestamp now) {
  flow_ = InputState::ended;
  commit(0, now);
}

void InputParser::feed_piece(std::string_view bytes, Timestamp now) {
  now_ = now;
  raw_records_.assign(1, {bytes, ++fed_count_});
  parsed_count_ = 0;
}

void InputParser::choose_framer(std::string_view text) {
  std::optional<JsonLayout> layout = JsonLayout::lines;
  const bool detects = !options_.delimiter && input_is_json(options_, limits_);
  if (detects) layout = detect_json_layout(text, flow_, record_opener(options_));
  if (!layout) return;
  const RawRecordLimit limit =
      options_.envelopes || layout != JsonLayout::lines
          ? RawRecordLimit::of_json(limits_.record_bytes)
          : RawRecordLimit::of_bytes(limits_.record_bytes,
                                     options_.key_delimiter.value_or("").size());
  if (layout == JsonLayout::lines) {
    std::string delimiter = options_.delimiter.value_or("\n");
    const BlankLines blank = decoder_ && !delimiter.empty() ? BlankLines::drop : BlankLines::keep;
    framer_ = std::make_unique<DelimitedFramer>(std::move(delimiter), blank, limit);
    splits_lines_ = detects;
    const bool needs_blanks = options_.tombstones && !options_.envelopes && !options_.key_delimiter;
    if (warnings_ != nullptr && needs_blanks && blank == BlankLines::drop) {
      warnings_->unreachable_tombstones();
    }
  } else {
    framer_ = std::make_unique<JsonFramer>(*layout, limit);
    spacing_ = Spacing::minify;
  }
}

void InputParser::split() {
  raw_records_.clear();
  parsed_count_ = 0;
  const std::string_view text = text_.view().substr(consumed_, decoded_ - consumed_);
  if (!framer_) choose_framer(text);
  if (!framer_) return;
  Framer::Result result = framer_->split(text, flow_, raw_records_);
  consumed_ += result.consumed;
  pending_bad_line_ = std::move(result.bad);
}

std::optional<InputRun> InputParser::next() {
  if (!concatenated_.bytes.empty()) return parse_concatenated();
  if (parsed_count_ == raw_records_.size() && !pending_bad_line_) split();
  if (parsed_count_ == raw_records_.size() && !pending_bad_line_) return std::nullopt;
  return parse_pieces();
}

// A line is tested for concatenated objects only after it fails to parse, so good lines pay
// nothing. If nothing parses the lines before the topic's schema does, a search for "}{" finds the
// candidates.
InputRun InputParser::parse_pieces() {
  const std::span<const Piece> pieces = std::span(raw_records_).subspan(parsed_count_);
  std::size_t count = pieces.size();
  if (splits_lines_ && records_.is_plain()) {
    static const Literal boundary("}{");
    const auto needs_splitting = [](const Piece& piece) {
      return boundary.occurs_in(piece.bytes) && is_concatenated_json(piece.bytes);
    };
    count = std::ranges::find_if(pieces, needs_splitting) - pieces.begin();
  }
  auto [records, bad] = records_.parse(pieces.first(count), spacing_, now_);
  parsed_count_ += records.size();
  if (records.size() == pieces.size()) {
    bad = std::exchange(pending_bad_line_, std::nullopt);
  } else if (const Piece& piece = raw_records_[parsed_count_++];
             splits_lines_ && is_concatenated_json(piece.bytes)) {
    concatenated_ = piece;
    bad.reset();
  }
  return {records, pieces.first(records.size()), std::move(bad), records_.topics()};
}

InputRun InputParser::parse_concatenated() {
  object_ = {consume_json_object(concatenated_.bytes).value_or(""), concatenated_.line};
  const std::span<const Piece> pieces(&object_, 1);
  auto [records, bad] = records_.parse(pieces, spacing_, now_);
  return {records, pieces.first(records.size()), std::move(bad), records_.topics()};
}

}  // namespace bark
