#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.hpp"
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
  bool text = false;  // decode as text, even if no other setting implies that

  // At most one of these two may be set.
  bool envelopes = false;
  std::optional<std::string> key_delimiter;

  bool keep_partition = false;  // use an envelope's partition
  bool keep_topic = false;      // use an envelope's topic
  bool tombstones = false;      // an empty value is null
  std::optional<std::string> key;
  std::optional<FieldPath> key_field;
  std::optional<Timestamp> timestamp;
  std::optional<FieldPath> time_field;
  std::vector<GivenHeader> headers;  // added after an envelope's own
};

}  // namespace bark
