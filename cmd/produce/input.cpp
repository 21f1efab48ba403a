#include "produce/input.hpp"

#include "base/quote.hpp"
#include "base/time.hpp"
#include "text/escapes.hpp"
#include "text/text_decoder.hpp"

namespace bark {
namespace {

std::string parse_input_delimiter(std::string_view text) {
  if (text.empty()) fail(ErrorKind::usage, "a delimiter cannot be empty");
  return parse_escapes(text);
}

GivenHeader parse_given_header(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  if (equals != std::string_view::npos && !name.empty()) {
    return {std::string(name), std::string(text.substr(equals + 1))};
  }
  if (name.empty() || name.find(':') != std::string_view::npos) {
    fail(ErrorKind::usage, "{} is not a header; write it as NAME=VALUE", quote(text));
  }
  return {std::string(name), std::nullopt};
}

Timestamp parse_given_timestamp(std::string_view text) {
  const Timestamp time = parse_time(text, wall_time());
  if (time.value < 0)
    fail(ErrorKind::usage, "{} is before 1970, where timestamps start", quote(text));
  return time;
}

std::string parse_encoding(const std::string& name) {
  // To iconv, an empty name is the locale's encoding.
  if (name.empty()) fail(ErrorKind::usage, "an encoding's name cannot be empty");
  std::ignore = encode_text(name, "\n");
  return name;
}

char parse_separator(std::string_view text) {
  const std::string bytes = text == "tab" ? "\t" : parse_escapes(text);
  if (bytes.size() != 1 || bytes.find_first_of("\"\r\n") == 0) {
    fail(ErrorKind::usage, "{} is not one ASCII character, such as ';' or '\\t'", quote(text));
  }
  return bytes.front();
}

void add_text_options(const Arguments& arguments, InputOptions& input) {
  const auto group_regex = [](std::string_view text) { return GroupRegex(text); };
  input.encoding = arguments.parsed("encoding", parse_encoding);
  input.multiline =
      arguments.parsed("multiline", [](std::string_view text) { return Regex(text); });
  input.length_prefixed = arguments.has("length-prefixed");
  if (arguments.has("csv")) {
    input.csv = {arguments.parsed("separator", parse_separator), arguments.integer("skip-rows", 0)};
  }
  input.key_pattern = arguments.parsed("key-pattern", group_regex);
  input.time_pattern = arguments.parsed("time-pattern", group_regex);
  input.detect_time = arguments.has("detect-time");
  input.time_format =
      arguments.parsed("time-format", [](std::string_view text) { return CustomDateFormat(text); });
  if (const auto year = arguments.integer("year", 1970, 9999)) input.year = static_cast<int>(*year);
}

}  // namespace

InputOptions produce_input_from(const Arguments& arguments) {
  InputOptions input{.delimiter = arguments.parsed("delimiter", parse_input_delimiter),
                     .text = arguments.has("text"),
                     .envelopes = arguments.has("json"),
                     .key_delimiter = arguments.parsed("key-delimiter", parse_input_delimiter),
                     .keep_partition = arguments.has("keep-partition"),
                     .keep_topic = arguments.has("keep-topic"),
                     .tombstones = arguments.has("tombstones"),
                     .key = arguments.value("key"),
                     .key_field = arguments.parsed("key-field", FieldPath::parse),
                     .timestamp = arguments.parsed("timestamp", parse_given_timestamp),
                     .time_field = arguments.parsed("time-field", FieldPath::parse),
                     .headers = arguments.parsed_all("header", parse_given_header)};
  add_text_options(arguments, input);
  if (arguments.has("null")) input.delimiter = std::string(1, '\0');
  if (arguments.has("whole")) input.delimiter = "";
  const std::string delimiter = input.delimiter.value_or("\n");
  if (input.key_delimiter && !arguments.has("value") &&
      input.key_delimiter->find(delimiter) != std::string::npos) {
    fail(ErrorKind::usage, "--key-delimiter cannot hold {}, which ends a record", quote(delimiter));
  }
  return input;
}

}  // namespace bark
