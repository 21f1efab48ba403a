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

// How bytes become records. What is set here wins over what an envelope says.
struct InputOptions {
  // Unset, records are lines, and JSON may also be pretty-printed or an array. Empty, each input is
  // one record.
  std::optional<std::string> delimiter;
  bool text = false;  // read as text, even if nothing else here calls for it

  // At most one of these two.
  bool envelopes = false;
  std::optional<std::string> key_delimiter;

  bool keep_partition = false;  // obey an envelope's partition
  bool tombstones = false;      // an empty value is null
  std::optional<std::string> key;
  std::optional<FieldPath> key_field;
  std::optional<Timestamp> timestamp;
  std::optional<FieldPath> time_field;
  std::vector<GivenHeader> headers;  // follow an envelope's own
};

}  // namespace bark
