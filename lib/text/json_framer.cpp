#include "text/json_framer.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/limits.hpp"
#include "json/scanner.hpp"
#include "text/input_flaw.hpp"

namespace bark {
namespace {

// `text` starts with '['. If no record follows, as in "[INFO]" or "[1,2]", the input is lines.
std::optional<JsonLayout> layout_after_bracket(std::string_view text, char opener) {
  const std::size_t next = text.find_first_not_of(blanks, 1);
  if (next == std::string_view::npos) return std::nullopt;
  const bool spread = text.find('\n') < next;
  if (text[next] == opener) return JsonLayout::array;
  if (opener == '[') return spread ? JsonLayout::documents : JsonLayout::lines;
  return spread || text[next] == ']' ? JsonLayout::array : JsonLayout::lines;
}

// `text` starts with '{'. If the first line does not close it, the record is either truncated or
// continues, and only the second line shows which.
std::optional<JsonLayout> layout_after_brace(std::string_view text) {
  const std::size_t line_end = text.find('\n');
  std::string_view first_line = text.substr(0, line_end);
  if (consume_json_object(first_line) && first_line.starts_with('{')) return JsonLayout::documents;
  if (line_end == std::string_view::npos) return std::nullopt;
  const std::size_t last = text.find_last_not_of(blanks, line_end);
  if (text[last] == '}') return JsonLayout::lines;
  const std::size_t next = text.find_first_not_of(blanks, line_end);
  if (next == std::string_view::npos) return std::nullopt;
  const bool member = std::string_view("\"},]").find(text[next]) != std::string_view::npos;
  const bool nested = (text[last] == '[' || text[last] == ':') && text[next - 1] != '\n';
  const bool lone_brace = last == 0 && text[next] != '{';
  return member || nested || lone_brace ? JsonLayout::documents : JsonLayout::lines;
}

}  // namespace

std::optional<JsonLayout> detect_json_layout(std::string_view text, InputState state, char opener) {
  constexpr std::size_t enough = 64 * kib;
  const bool seen_all = state == InputState::ended || text.size() >= enough;
  text = text.substr(0, enough);
  std::optional<JsonLayout> layout;
  if (const std::size_t first = text.find_first_not_of(blanks); first != std::string_view::npos) {
    text.remove_prefix(first);
    if (text[0] != '[' && text[0] != '{') return JsonLayout::lines;
    layout = text[0] == '[' ? layout_after_bracket(text, opener) : layout_after_brace(text);
  }
  return !layout && seen_all ? JsonLayout::lines : layout;
}

std::optional<std::string_view> consume_json_object(std::string_view& text) {
  const std::optional<JsonValue> value = parse_json_prefix(text).value;
  if (!value || value->kind() != JsonKind::object) return std::nullopt;
  text.remove_prefix(value->text().data() + value->text().size() - text.data());
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return value->text();
}

bool is_concatenated_json(std::string_view line) {
  int objects = 0;
  while (consume_json_object(line)) ++objects;
  return objects > 1 && line.empty();
}

inline bool JsonFramer::starts_record(char byte) {
  if (is_json_space(byte) || (in_array_ && byte == ',')) return false;
  if (layout_ != JsonLayout::array || byte != (in_array_ ? ']' : '[')) return true;
  in_array_ = !in_array_;
  return false;
}

inline JsonFramer::Step JsonFramer::step_outside_string(OpenRecord& record, char byte) const {
  // A record with no brackets is a scalar, or invalid text.
  if (record.depth == 0 && record.previous != 0) {
    record.in_string = byte == '"';
    const bool ends = byte == '\n' || (in_array_ && (byte == ',' || byte == ']'));
    return ends ? Step::ends_before : Step::continues;
  }
  if (is_json_space(byte)) return Step::continues;
  const char previous = std::exchange(record.previous, byte);
  record.in_string = byte == '"';
  if (byte == '{' || byte == '[') {
    const bool misplaced = byte == '{' && record.depth > 0 && record.arrays == 0 && previous != ':';
    if (misplaced && column_ <= record.column) return Step::ends_before;
    ++record.depth;
    record.arrays += byte == '[' ? 1 : 0;
  } else if ((byte == '}' || byte == ']') && record.depth > 0) {
    record.arrays -= byte == ']' ? 1 : 0;
    if (--record.depth == 0) return Step::ends_after;
  }
  return Step::continues;
}

inline JsonFramer::Step JsonFramer::step(OpenRecord& record, char byte) const {
  // A newline always ends a string, so that one missing quote cannot affect the later records.
  if (!record.in_string || byte == '\n') {
    record.escaped = record.in_string = false;
    return step_outside_string(record, byte);
  }
  if (!std::exchange(record.escaped, false)) {
    record.escaped = byte == '\\';
    record.in_string = byte != '"';
  }
  return Step::continues;
}

inline void JsonFramer::count(char byte) {
  line_ += byte == '\n' ? 1 : 0;
  column_ = byte == '\n' ? 0 : column_ + 1;
}

inline std::optional<BadLine> JsonFramer::check_limits(OpenRecord& record, std::string_view piece) {
  if (record.discarded) return std::nullopt;
  const bool fits = piece.size() <= limit_.safe_bytes() || limit_.allows(piece);
  if (fits && record.depth <= max_json_depth) return std::nullopt;
  record.discarded = true;
  if (!fits) return limit_.exceeded_at(record.line);
  return BadLine{record.line, std::nullopt, InputError::of({JsonFlaw::too_deep}, "").cause};
}

// This is the fast path: JsonScanner is several times as fast as step(), and finds the same end.
bool JsonFramer::add_valid_object(std::string_view text, std::vector<Piece>& pieces) {
  if (text[0] != '{') return false;
  const std::optional<JsonValue> object =
      parse_json_prefix(text.substr(0, limit_.safe_bytes())).value;
  if (!object) return false;
  std::string_view rest = object->text();
  pieces.push_back({rest, line_});
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    count('\n');
    rest.remove_prefix(end + 1);
  }
  column_ += std::ssize(rest);
  return true;
}

Framer::Result JsonFramer::split(std::string_view text, InputState state,
                                 std::vector<Piece>& pieces) {
  std::size_t start = 0;
  std::size_t at = std::exchange(scanned_, 0);
  while (at < text.size()) {
    const char byte = text[at];
    if (!record_ && starts_record(byte)) {
      if (add_valid_object(text.substr(at), pieces)) {
        start = at += pieces.back().bytes.size();
        if (pieces.size() == max_run_records) return {at};
        continue;
      }
      record_ = OpenRecord{line_, column_};
      limit_.restart();
    }
    const Step effect = record_ ? step(*record_, byte) : Step::continues;
    if (effect != Step::ends_before) {
      count(byte);
      ++at;
    }
    if (!record_) {
      start = at;
      continue;
    }
    std::optional<BadLine> bad = check_limits(*record_, {text.data() + start, at - start});
    if (effect != Step::continues) {
      if (!record_->discarded) pieces.push_back({text.substr(start, at - start), record_->line});
      record_.reset();
      start = at;
    }
    if (bad || pieces.size() == max_run_records) return {at, std::move(bad)};
  }
  if (state == InputState::ended) return {at, finish(text.substr(start), pieces)};
  if (record_ && record_->discarded) start = at;
  scanned_ = at - start;
  return {start};
}

std::optional<BadLine> JsonFramer::finish(std::string_view rest, std::vector<Piece>& pieces) {
  const bool array_is_open = std::exchange(in_array_, false);
  const std::optional<OpenRecord> record = std::exchange(record_, std::nullopt);
  const std::int64_t last_line = column_ == 0 ? line_ - 1 : line_;
  if (record && record->discarded) return std::nullopt;
  if (record && (record->depth > 0 || array_is_open)) {
    return BadLine{record->line, rest,
                   format("the JSON that starts here is still open where the input ends, on "
                          "line {}; was it cut short?",
                          last_line)};
  }
  if (record) pieces.push_back({rest, record->line});
  if (!array_is_open) return std::nullopt;
  return BadLine{last_line, std::nullopt,
                 "the input ends without the ']' of its array; was it cut short?"};
}

}  // namespace bark
