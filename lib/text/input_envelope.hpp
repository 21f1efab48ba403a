#pragma once

#include "record/record_store.hpp"
#include "text/input_flaw.hpp"

namespace bark {

// Tools that have been at an envelope may turn 12 into 12.0 or "12".
[[nodiscard]] std::optional<std::int64_t> whole_number_in(JsonValue value);

enum class EnvelopePartition { ignore, obey };

// Reads the envelopes that append_envelopes() and kcat write. Members that it has no use for are
// ignored.
class EnvelopeParser {
 public:
  // The bytes that it decodes are kept in `store`.
  EnvelopeParser(RecordStore& store, EnvelopePartition partition)
      : store_(store), partition_(partition) {}

  // Sets those fields of `record` that the envelope gives. They view `text` or the store.
  [[nodiscard]] MaybeFlaw parse(std::string_view text, Record& record);

 private:
  struct Members;
  enum class Coding { text, base64 };

  [[nodiscard]] MaybeFlaw find_members(std::string_view text, Members& members);
  [[nodiscard]] static MaybeFlaw read_coding(JsonValue flag, Coding& coding);
  [[nodiscard]] MaybeFlaw read_bytes(JsonValue value, Coding coding, NullableBytes& bytes);
  [[nodiscard]] MaybeFlaw read_field(JsonValue value, JsonValue flag, NullableBytes& bytes);
  [[nodiscard]] MaybeFlaw read_header(JsonValue name, JsonValue value, Coding coding);
  [[nodiscard]] MaybeFlaw read_headers(JsonValue list, JsonValue flag, Headers& headers);
  [[nodiscard]] MaybeFlaw read_timestamp(JsonValue value, Timestamp& timestamp);

  RecordStore& store_;
  EnvelopePartition partition_;
  HeadersBuilder headers_;
  Buffer masked_;
  Buffer unescaped_;
  Buffer decoded_;
};

}  // namespace bark
