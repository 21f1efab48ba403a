#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/date.hpp"
#include "base/ids.hpp"
#include "base/regex.hpp"
#include "csv/layout.hpp"
#include "json/field_path.hpp"

namespace bark {

struct GivenHeader {
  std::string name;
  std::optional<std::string> value;
};

// How input becomes records. These settings override an envelope's own fields.
struct InputOptions {
  // If this is unset, records are lines, and JSON may also be pretty-printed or an array. If it is
  // empty, each input is one record.
  std::optional<std::string> delimiter;
  bool text = false;                    // decode as text, even if no other setting implies that
  std::optional<std::string> encoding;  // by iconv's name; a byte-order mark overrides it

  // At most one of these three may be set, and then no delimiter.
  std::optional<Regex> multiline;  // matches the first line of each record
  std::optional<CsvOptions> csv;
  bool length_prefixed = false;

  // At most one of these two may be set.
  bool envelopes = false;
  std::optional<std::string> key_delimiter;

  bool keep_partition = false;  // use an envelope's partition
  bool keep_topic = false;      // use an envelope's topic
  bool tombstones = false;      // an empty value is null
  std::optional<std::string> key;
  std::optional<FieldPath> key_field;
  std::optional<GroupRegex> key_pattern;
  std::optional<Timestamp> timestamp;
  std::optional<FieldPath> time_field;
  std::optional<GroupRegex> time_pattern;
  bool detect_time = false;
  std::optional<CustomDateFormat> time_format;  // alone, it implies detect_time
  std::optional<int> year;                      // of times that have none
  std::vector<GivenHeader> headers;             // added after an envelope's own

  // Whether a record's time is searched for in its text.
  [[nodiscard]] bool finds_time() const {
    return detect_time || time_pattern || (time_format && !time_field);
  }
};

}  // namespace bark
