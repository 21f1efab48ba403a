#pragma once

#include "record/record_store.hpp"
#include "text/input_flaw.hpp"
#include "text/input_options.hpp"
#include "text/input_warnings.hpp"

namespace bark {

// Tools that have been at an envelope may turn 12 into 12.0 or "12".
[[nodiscard]] std::optional<std::int64_t> whole_number_in(JsonValue value);

// Reads the envelopes that append_envelopes(), kcat, rpk and kaf write.
class EnvelopeParser {
 public:
  // The bytes that it decodes are kept in `store`. `warnings` may be null.
  EnvelopeParser(RecordStore& store, const InputOptions& options, InputWarnings* warnings)
      : store_(store), options_(options), warnings_(warnings) {}

  // Sets those fields of `record` that the envelope gives. They view `text` or the store.
  // `written` is as for parse_date().
  [[nodiscard]] MaybeFlaw parse(std::string_view text, Timestamp written, Record& record);

 private:
  struct Members;
  enum class Coding { text, base64 };

  [[nodiscard]] MaybeFlaw find_members(std::string_view text, Members& members);
  // A part of the envelope as the scanner can take it apart, and such a part as it was written.
  [[nodiscard]] JsonValue as_scanned(JsonValue part) const;
  [[nodiscard]] JsonValue as_written(JsonValue part) const;
  [[nodiscard]] static MaybeFlaw read_coding(JsonValue flag, Coding& coding);
  [[nodiscard]] MaybeFlaw read_bytes(JsonValue value, Coding coding, NullableBytes& bytes);
  [[nodiscard]] MaybeFlaw read_field(JsonValue value, JsonValue flag, NullableBytes& bytes);
  [[nodiscard]] MaybeFlaw read_header(JsonValue name, JsonValue value, Coding coding);
  [[nodiscard]] MaybeFlaw read_header_object(JsonValue object, Coding coding);
  [[nodiscard]] MaybeFlaw read_headers(JsonValue list, JsonValue flag, Headers& headers);
  [[nodiscard]] MaybeFlaw read_timestamp(JsonValue value, Timestamp written, Timestamp& timestamp);
  void warn_of(const Members& members, InputWarnings& warnings);

  RecordStore& store_;
  const InputOptions& options_;
  InputWarnings* warnings_;
  HeadersBuilder headers_;
  std::string_view text_;     // the envelope that is being read
  std::string_view scanned_;  // text_, or if that is not UTF-8, its copy in masked_
  Buffer masked_;
  Buffer unescaped_;
  Buffer decoded_;
};

}  // namespace bark
