#include "text/piece_parser.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include "base/date.hpp"
#include "base/format.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "json/decimal.hpp"

namespace bark {
namespace {

BadLine blame_piece(const Piece& piece, InputFlaw flaw) {
  BadLine bad{piece.line, piece.bytes, std::move(flaw.cause)};
  const char* const begin = piece.bytes.data();
  // The byte may be in a decoded copy, whose columns would mean nothing to the user.
  if (std::less()(flaw.at, begin) || !std::less()(flaw.at, begin + piece.bytes.size())) return bad;
  const std::string_view before(begin, flaw.at);
  const std::string_view after = piece.bytes.substr(before.size());
  bad.line += std::ranges::count(before, '\n');
  constexpr std::size_t excerpt_bytes = 24;
  bad.cause +=
      format(", at {}", quote(after.substr(0, std::min(after.find('\n', 1), excerpt_bytes))));
  return bad;
}

// For a record that only wraps a list of others, as CloudTrail's {"Records":[...]} does: the jq
// command that unwraps them. Otherwise "".
std::string hint_to_unwrap(const FieldPath& path, std::string_view record) {
  const JsonValue wrapper = parse_json(record).value.value_or(JsonValue());
  if (wrapper.kind() != JsonKind::object) return "";
  for (const auto& [name, list] : JsonChildren(wrapper)) {
    if (list.kind() != JsonKind::array) continue;
    const JsonChildren first(list);
    if (first == nullptr || !path.find((*first).value.text()).value) continue;
    const std::string_view bare = name.between_quotes();
    if (bare.size() > 100 || bare.find('\'') != std::string_view::npos) continue;
    const bool is_word = !bare.empty() && std::ranges::all_of(bare, [](unsigned char byte) {
      return std::isalpha(byte) != 0 || byte == '_';
    });
    return format(", but the elements of .{0} do; unwrap them with jq -c '.{0}[]'",
                  is_word ? bare : name.text());
  }
  return "";
}

// Some writers give a large number an exponent, as in 1.7672256e+18.
std::optional<Timestamp> epoch_time_of_number(std::string_view text) {
  if (const std::optional<Timestamp> time = to_epoch_time(text)) return time;
  const Decimal number(text);
  constexpr std::int64_t most_digits = 19;
  if (number.sign() <= 0 || number.magnitude() < 1 || number.magnitude() > most_digits) {
    return std::nullopt;
  }
  std::string digits;
  for (std::int64_t i = 0; i < number.magnitude() + 3; ++i) {
    if (i == number.magnitude()) digits += '.';
    digits += static_cast<char>('0' + (i < number.digit_count() ? number.digit(i) : 0));
  }
  return to_epoch_time(digits);
}

}  // namespace

PieceParser::PieceParser(const InputOptions& options, InputWarnings* warnings)
    : options_(options), warnings_(warnings), envelopes_(store_, options, warnings) {
  for (const GivenHeader& header : options.headers) given_headers_.add(header.name, header.value);
  blank_.headers = given_headers_.headers();
  blank_.key = options.key;
}

bool PieceParser::is_plain() const {
  return !options_.envelopes && !options_.key_delimiter && !options_.key_field &&
         !options_.time_field;
}

Record PieceParser::verbatim(std::string_view bytes, Timestamp now) const {
  return {.timestamp = options_.timestamp.value_or(now), .value = bytes, .headers = blank_.headers};
}

PieceParser::Parsed PieceParser::parse(std::span<const Piece> pieces, Spacing spacing,
                                       Timestamp now) {
  const Timestamp time = blank_.timestamp = options_.timestamp.value_or(now);
  if (records_.size() < pieces.size()) records_.resize(pieces.size(), blank_);
  const bool plain = spacing == Spacing::keep && is_plain() && !options_.tombstones;
  store_.clear();
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Record& record = records_[i];
    if (plain) {
      record.timestamp = time;
      record.value = pieces[i].bytes;
      continue;
    }
    record = blank_;
    if (MaybeFlaw flaw = parse_one(pieces[i].bytes, spacing, record)) {
      return {Records(records_).first(i), blame_piece(pieces[i], std::move(*flaw))};
    }
  }
  return {Records(records_).first(pieces.size())};
}

MaybeFlaw PieceParser::parse_one(std::string_view bytes, Spacing spacing, Record& record) {
  if (spacing == Spacing::minify) {
    if (MaybeFlaw flaw = minify(bytes)) return flaw;
  }
  record.value = bytes;
  if (options_.envelopes) {
    if (MaybeFlaw flaw = open_envelope(bytes, record)) return flaw;
  } else if (options_.key_delimiter) {
    if (MaybeFlaw flaw = split_off_key(bytes, record)) return flaw;
  }
  if (options_.tombstones && record.value && record.value->empty()) record.value.reset();
  if (!record.value) {
    if (options_.key_field && warnings_ != nullptr) {
      warnings_->tombstone_without_field(*options_.key_field);
    }
    return std::nullopt;
  }
  const std::string_view value = *record.value;
  if (options_.key_field) {
    if (MaybeFlaw flaw = take_key(*options_.key_field, value, record)) return flaw;
  }
  return options_.time_field ? take_time(*options_.time_field, value, record) : std::nullopt;
}

// It is checked first, since dropping the blanks from `[1 2]` would make it valid.
MaybeFlaw PieceParser::minify(std::string_view& bytes) {
  const auto has = [&](char blank) { return bytes.find(blank) != std::string_view::npos; };
  // With nothing to drop, it is checked later like any line: by its field, envelope or schema.
  if (std::ranges::none_of(blanks, has)) return std::nullopt;
  const JsonParse json = parse_json(bytes);
  if (!json.value) return InputFlaw::of(json.error, bytes);
  scratch_.clear();
  json.value->minify_to(scratch_);
  bytes = store_.keep(scratch_.view());
  return std::nullopt;
}

MaybeFlaw PieceParser::open_envelope(std::string_view bytes, Record& record) {
  record.headers = {};
  if (MaybeFlaw flaw = envelopes_.parse(bytes, modified_.value_or(record.timestamp), record)) {
    return flaw;
  }
  if (options_.key) record.key = blank_.key;
  if (options_.timestamp) record.timestamp = blank_.timestamp;
  if (blank_.headers.empty()) return std::nullopt;
  joined_headers_.clear();
  joined_headers_.add(record.headers);
  joined_headers_.add(blank_.headers);
  record.headers = Headers(store_.keep(joined_headers_.headers().encoded()));
  return std::nullopt;
}

MaybeFlaw PieceParser::split_off_key(std::string_view bytes, Record& record) {
  const std::string_view delimiter = *options_.key_delimiter;
  const std::size_t at = bytes.find(delimiter);
  if (at == std::string_view::npos) {
    return InputFlaw{format("there is no {} between a key and a value", quote(delimiter))};
  }
  record.value = bytes.substr(at + delimiter.size());
  if (at == 0 && options_.tombstones) return std::nullopt;
  if (at == 0 && warnings_ != nullptr) warnings_->empty_key();
  record.key = bytes.substr(0, at);
  return std::nullopt;
}

inline MaybeFlaw PieceParser::find_field(const FieldPath& path, std::string_view value,
                                         JsonValue& field) const {
  const FieldLookup found = path.find(value);
  if (found.error) return InputFlaw::of(*found.error, value);
  if (!found.value) {
    // The hint's jq would get the envelope, and not the payload.
    return InputFlaw{format("the record has no field {}{}", quote(path.text()),
                            options_.envelopes ? "" : hint_to_unwrap(path, value))};
  }
  if (found.value->kind() == JsonKind::null) {
    return InputFlaw{format("the field {} is null", quote(path.text()))};
  }
  field = *found.value;
  return std::nullopt;
}

MaybeFlaw PieceParser::take_key(const FieldPath& path, std::string_view value, Record& record) {
  JsonValue field;
  if (MaybeFlaw flaw = find_field(path, value, field)) return flaw;
  std::string_view key = field.text();
  if (field.kind() == JsonKind::string) {
    key = field.string(scratch_);
  } else if (field.kind() == JsonKind::object || field.kind() == JsonKind::array) {
    scratch_.clear();
    field.minify_to(scratch_);
    key = scratch_.view();
  }
  record.key = key.data() == scratch_.data() ? store_.keep(key) : key;
  return std::nullopt;
}

MaybeFlaw PieceParser::take_time(const FieldPath& path, std::string_view value, Record& record) {
  JsonValue field;
  if (MaybeFlaw flaw = find_field(path, value, field)) return flaw;
  std::string_view text = field.text();
  std::optional<ParsedDate> date;
  std::optional<Timestamp> time;
  if (field.kind() == JsonKind::number) {
    time = epoch_time_of_number(text);
  } else if (field.kind() == JsonKind::string) {
    text = field.string(scratch_);
    date = parse_date(text, modified_.value_or(blank_.timestamp));
    time = date ? date->time : to_epoch_time(text.substr(text.starts_with('@') ? 1 : 0));
  }
  if (!time || time->value < 0) {
    return InputFlaw{format(
        "the field {} holds {}, which is not a time from 1970 on, such as 2026-12-25T10:00:00Z, "
        "'2026-12-25 10:00' or 1767225600",
        quote(path.text()), quote(text))};
  }
  if (warnings_ != nullptr) {
    if (date && date->is_local) warnings_->local_time();
    if (!date && !usual_times.contains(*time)) warnings_->odd_epoch_in_field(path, text, *time);
  }
  record.timestamp = *time;
  return std::nullopt;
}

}  // namespace bark
