#pragma once

#include "record/record_store.hpp"
#include "text/input_flaw.hpp"
#include "text/input_options.hpp"
#include "text/input_warnings.hpp"

namespace bark {

// Accepts 12, 12.0 and "12", since tools that rewrite an envelope may produce any of them.
[[nodiscard]] std::optional<std::int64_t> whole_number_in(JsonValue value);

// Parses the JSON envelopes that append_envelopes(), kcat, rpk and kaf write.
class EnvelopeParser {
 public:
  // Decoded bytes are kept in `store`. `warnings` may be null.
  EnvelopeParser(RecordStore& store, const InputOptions& options, InputWarnings* warnings)
      : store_(store), options_(options), warnings_(warnings) {}

  // Sets the fields of `record` that the envelope has, as views of `text` or of the store.
  // `written` is passed to parse_date().
  [[nodiscard]] MaybeInputError parse(std::string_view text, Timestamp written, Record& record);
  // With `keep_topic`, the topic that the last envelope names, or "".
  [[nodiscard]] std::string_view topic() const { return topic_; }

 private:
  struct Members;
  enum class Encoding { text, base64 };

  [[nodiscard]] MaybeInputError find_members(std::string_view text, Members& members);
  // These map a view of text_ to the same range of scanned_, and back.
  [[nodiscard]] JsonValue as_scanned(JsonValue part) const;
  [[nodiscard]] JsonValue as_written(JsonValue part) const;
  [[nodiscard]] static MaybeInputError read_encoding(JsonValue flag, Encoding& encoding);
  [[nodiscard]] MaybeInputError read_bytes(JsonValue value, Encoding encoding,
                                           NullableBytes& bytes);
  [[nodiscard]] MaybeInputError read_field(JsonValue value, JsonValue flag, NullableBytes& bytes);
  [[nodiscard]] MaybeInputError read_header(JsonValue name, JsonValue value, Encoding encoding);
  [[nodiscard]] MaybeInputError read_header_object(JsonValue object, Encoding encoding);
  [[nodiscard]] MaybeInputError read_headers(JsonValue list, JsonValue flag, Headers& headers);
  [[nodiscard]] MaybeInputError read_timestamp(JsonValue value, Timestamp written,
                                               Timestamp& timestamp);
  [[nodiscard]] MaybeInputError read_topic(JsonValue value);
  void warn_of(const Members& members, InputWarnings& warnings);

  RecordStore& store_;
  const InputOptions& options_;
  InputWarnings* warnings_;
  HeadersBuilder headers_;
  std::string_view text_;     // the envelope that is being read
  std::string_view scanned_;  // text_, or if that is not UTF-8, its copy in masked_
  std::string_view topic_;
  Buffer masked_;
  Buffer unescaped_;
  Buffer decoded_;
};

}  // namespace bark
