#include "text/input_envelope.hpp"

#include <algorithm>
#include <limits>

#include "base/date.hpp"
#include "base/format.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "json/scanner.hpp"
#include "text/base64.hpp"

namespace bark {

struct EnvelopeParser::Members {
  using Slot = std::optional<JsonValue>;

  Slot payload, key, headers, timestamp, partition;
  Slot payload_encoding, key_encoding, headers_encoding;
  Slot error;    // kcat could not decode a field, and wrote null in its place
  Slot dropped;  // the name of the first member that no writer of envelopes is known to add

  Slot* find(std::string_view name) {
    if (name == "payload" || name == "value") return &payload;
    if (name == "key") return &key;
    if (name == "ts" || name == "timestamp") return &timestamp;
    if (name == "partition") return &partition;
    if (name == "headers") return &headers;
    if (name == "payload_encoding" || name == "value_encoding") return &payload_encoding;
    if (name == "key_encoding") return &key_encoding;
    if (name == "headers_encoding") return &headers_encoding;
    return name == "payload_error" || name == "key_error" ? &error : nullptr;
  }
};

namespace {

// These say where the record was and how it was read, so nothing of the record is lost with them.
bool is_envelope_metadata(std::string_view name) {
  return name == "topic" || name == "offset" || name == "tstype" || name == "broker" ||
         name == "key_schema_id" || name == "value_schema_id";
}

// kcat copies bytes that are not UTF-8 into its strings. They are hidden from the strict scanner
// behind a letter that means nothing outside a string or after a backslash.
std::string_view mask_high_bytes(std::string_view text, Buffer& masked) {
  masked.clear();
  const auto mask = [](char byte) { return static_cast<std::uint8_t>(byte) < 0x80 ? byte : 'x'; };
  masked.end_at(std::ranges::transform(text, masked.room(text.size()), mask).out);
  return masked.view();
}

MaybeFlaw read_envelope_partition(JsonValue value, PartitionId& partition) {
  if (value.kind() == JsonKind::null) return std::nullopt;
  const std::optional<std::int64_t> number = whole_number_in(value);
  if (!number || *number < any_partition || *number > std::numeric_limits<PartitionId>::max()) {
    return InputFlaw{format("{} is not a partition's number", quote(value.text()))};
  }
  partition = static_cast<PartitionId>(*number);
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> whole_number_in(JsonValue value) {
  std::string_view text = value.kind() == JsonKind::string ? value.between_quotes() : value.text();
  const std::size_t last = text.find_last_not_of('0');
  if (last != std::string_view::npos && text[last] == '.') text = text.substr(0, last);
  return to_integer(text);
}

JsonValue EnvelopeParser::as_scanned(JsonValue part) const {
  return JsonValue({scanned_.data() + (part.text().data() - text_.data()), part.text().size()});
}

JsonValue EnvelopeParser::as_written(JsonValue part) const {
  return JsonValue({text_.data() + (part.text().data() - scanned_.data()), part.text().size()});
}

MaybeFlaw EnvelopeParser::find_members(std::string_view text, Members& members) {
  text_ = text;
  scanned_ = is_utf8(text) ? text : mask_high_bytes(text, masked_);
  JsonScanner scanner(scanned_);
  if (!scanner.is(scanner.start(), '{')) {
    const JsonParse other = parse_json(scanned_);
    if (!other.value) return InputFlaw::of(other.error, text);
    return InputFlaw{format(R"(expected an envelope such as {{"payload":"hi"}}, not {})",
                            describe(other.value->kind()))};
  }
  MaybeFlaw repeated;
  // The envelope's own level is not counted, so that it can hold any value that is valid alone.
  const char* const end = scanner.object(scanner.start(), 0, [&](JsonValue name, bool, auto from) {
    const char* const to = scanner.value(from, 0);
    if (to == nullptr) return to;
    const std::string_view plain_name = name.string(unescaped_);
    if (is_envelope_metadata(plain_name)) return to;
    Members::Slot* const slot = members.find(plain_name);
    if (slot == nullptr) {
      if (!members.dropped) members.dropped = as_written(name);
      return to;
    }
    if (*slot && slot != &members.error) {
      repeated = InputFlaw{format("the envelope gives {} a second time", quote(plain_name))};
    }
    *slot = as_written(json_between(from, to));
    return to;
  });
  return scanner.finish(end) ? repeated : InputFlaw::of(scanner.error(), text);
}

MaybeFlaw EnvelopeParser::read_coding(JsonValue flag, Coding& coding) {
  coding = Coding::text;
  if (flag.kind() == JsonKind::null) return std::nullopt;
  if (flag.kind() != JsonKind::string || !flag.string_equals("base64")) {
    return InputFlaw{
        format(R"(unknown encoding {}; the only one is "base64")", printable(flag.text()))};
  }
  coding = Coding::base64;
  return std::nullopt;
}

MaybeFlaw EnvelopeParser::read_bytes(JsonValue value, Coding coding, NullableBytes& bytes) {
  if (value.kind() == JsonKind::null) {
    bytes.reset();
    return std::nullopt;
  }
  const bool is_string = value.kind() == JsonKind::string;
  const std::string_view text = is_string ? value.string(unescaped_) : value.text();
  if (coding == Coding::text) {
    bytes = text.data() == unescaped_.data() ? store_.keep(text) : text;
    return std::nullopt;
  }
  decoded_.clear();
  if (!is_string || !decode_base64(decoded_, text)) {
    return InputFlaw{format("{} is not a string in base64", quote(text))};
  }
  bytes = store_.keep(decoded_.view());
  return std::nullopt;
}

MaybeFlaw EnvelopeParser::read_field(JsonValue value, JsonValue flag, NullableBytes& bytes) {
  Coding coding{};
  if (MaybeFlaw flaw = read_coding(flag, coding)) return flaw;
  return read_bytes(value, coding, bytes);
}

MaybeFlaw EnvelopeParser::read_header(JsonValue name, JsonValue value, Coding coding) {
  if (name.kind() != JsonKind::string) {
    return InputFlaw{format(R"(a header's name is {}; write headers as ["NAME","VALUE",...])",
                            describe(name.kind()))};
  }
  NullableBytes name_bytes;
  NullableBytes value_bytes;
  if (MaybeFlaw flaw = read_bytes(name, coding, name_bytes)) return flaw;
  if (MaybeFlaw flaw = read_bytes(value, coding, value_bytes)) return flaw;
  headers_.add(name_bytes.value_or(""), value_bytes);
  return std::nullopt;
}

// rpk prints a header as {"key":NAME,"value":VALUE}. kaf prints its library's struct, whose "Key"
// and "Value" are byte slices, which Go writes in base64.
MaybeFlaw EnvelopeParser::read_header_object(JsonValue object, Coding coding) {
  const auto refuse = [&] {
    return InputFlaw{format(R"(the header {} is not of the form {{"key":"NAME","value":"VALUE"}})",
                            quote(object.text()))};
  };
  std::optional<JsonValue> name;
  std::optional<JsonValue> value;
  bool is_go_struct = false;
  for (const JsonChild& member : JsonChildren(as_scanned(object))) {
    const std::string_view word = member.name.between_quotes();
    const bool is_name = word == "key" || word == "Key";
    std::optional<JsonValue>& slot = is_name ? name : value;
    if (slot || (!is_name && word != "value" && word != "Value")) return refuse();
    slot = as_written(member.value);
    is_go_struct = is_go_struct || word == "Key";
  }
  if (!name || name->kind() != JsonKind::string) return refuse();
  if (is_go_struct) {
    // A plain name such as "host" is also valid base64, but hardly of printable text.
    NullableBytes decoded;
    if (read_bytes(*name, Coding::base64, decoded) || printable(*decoded) != *decoded) {
      return refuse();
    }
  }
  return read_header(*name, value.value_or(JsonValue()), is_go_struct ? Coding::base64 : coding);
}

MaybeFlaw EnvelopeParser::read_headers(JsonValue list, JsonValue flag, Headers& headers) {
  if (list.kind() == JsonKind::null) return std::nullopt;
  if (list.kind() != JsonKind::array && list.kind() != JsonKind::object) {
    return InputFlaw{
        format(R"("headers" is {}, not an array or an object)", describe(list.kind()))};
  }
  Coding coding{};
  if (MaybeFlaw flaw = read_coding(flag, coding)) return flaw;
  headers_.clear();
  std::optional<JsonValue> name;
  for (const JsonChild& child : JsonChildren(as_scanned(list))) {
    const JsonValue value = as_written(child.value);
    if (list.kind() == JsonKind::object) name = as_written(child.name);
    if (!name && value.kind() == JsonKind::object) {
      if (MaybeFlaw flaw = read_header_object(value, coding)) return flaw;
      continue;
    }
    if (!name) {
      name = value;
      continue;
    }
    if (MaybeFlaw flaw = read_header(*name, value, coding)) return flaw;
    name.reset();
  }
  if (name) return InputFlaw{R"("headers" ends with a name that has no value)"};
  headers = Headers(store_.keep(headers_.headers().encoded()));
  return std::nullopt;
}

MaybeFlaw EnvelopeParser::read_timestamp(JsonValue value, Timestamp written, Timestamp& timestamp) {
  if (value.kind() == JsonKind::null) return std::nullopt;
  const std::string_view text =
      value.kind() == JsonKind::string ? value.string(unescaped_) : value.text();
  // A number is never judged by its size here: a copy must keep any time, however odd.
  const std::optional<std::int64_t> number = whole_number_in(value);
  std::optional<ParsedDate> date;
  std::optional<Timestamp> time;
  if (number) {
    time = Timestamp{*number};
  } else if (text.starts_with('@')) {
    time = to_epoch_time(text.substr(1));
  } else if (date = parse_date(text, written); date) {
    time = date->time;
  }
  if (!time || time->value < -1) {
    return InputFlaw{
        format("the timestamp {} is neither whole milliseconds since 1970 nor a later time such as "
               "2026-12-25T10:00:00Z",
               quote(text))};
  }
  if (warnings_ != nullptr && !options_.timestamp && !options_.time_field) {
    if (date && date->is_local) warnings_->local_time();
    const bool is_odd = !date && time->value != -1 && !usual_times.contains(*time);
    if (is_odd) warnings_->odd_epoch_in_envelope(text, *time);
  }
  timestamp = *time;
  return std::nullopt;
}

void EnvelopeParser::warn_of(const Members& members, InputWarnings& warnings) {
  if (members.dropped) warnings.dropped_member(members.dropped->string(unescaped_));
  if (options_.keep_partition && !members.partition) warnings.missing_partition();
  const JsonValue key = members.key.value_or(JsonValue());
  if (key.kind() != JsonKind::object && key.kind() != JsonKind::array) return;
  if (options_.key || options_.key_field) return;
  decoded_.clear();
  key.minify_to(decoded_);
  if (decoded_.size() < key.text().size()) warnings.spaced_key(key.text(), decoded_.view());
}

MaybeFlaw EnvelopeParser::parse(std::string_view text, Timestamp written, Record& record) {
  Members members;
  if (MaybeFlaw flaw = find_members(text, members)) return flaw;
  if (!members.payload) {
    return InputFlaw{R"(the envelope has no "payload")" + hint(Hint::json_is_no_envelope) +
                     (members.key ? R"(; for a tombstone, write "payload":null)" : "")};
  }
  const auto given = [](const Members::Slot& slot) { return slot.value_or(JsonValue()); };
  if (given(members.error).kind() != JsonKind::null) {
    return InputFlaw{format("the envelope's writer could not decode the record: {}",
                            quote(given(members.error).text()))};
  }
  MaybeFlaw flaw = read_field(*members.payload, given(members.payload_encoding), record.value);
  if (!flaw) flaw = read_field(given(members.key), given(members.key_encoding), record.key);
  if (!flaw) {
    flaw = read_headers(given(members.headers), given(members.headers_encoding), record.headers);
  }
  if (!flaw) flaw = read_timestamp(given(members.timestamp), written, record.timestamp);
  if (!flaw && options_.keep_partition) {
    flaw = read_envelope_partition(given(members.partition), record.partition);
  }
  if (!flaw && warnings_ != nullptr) warn_of(members, *warnings_);
  return flaw;
}

}  // namespace bark
