#pragma once

#include "text/framer.hpp"

namespace bark {

enum class JsonLayout {
  lines,      // one record to a line
  documents,  // one after another, over several lines or several to a line
  array,      // the elements of a top-level array, or of several in a row
};

// Detects the layout from the start of `text`, or returns nullopt if it needs more. A complete
// first line of JSON Lines is always enough. `opener` is the byte that a record should start with:
// '{', or '[' if records are arrays.
[[nodiscard]] std::optional<JsonLayout> detect_json_layout(std::string_view text, InputState state,
                                                           char opener);

// Returns true if the line is two or more valid objects and only white space, as Firehose writes.
[[nodiscard]] bool is_concatenated_json(std::string_view line);
// Consumes a valid object, and the white space around it, from the front of `text`.
[[nodiscard]] std::optional<std::string_view> consume_json_object(std::string_view& text);

// Splits JSON documents or array elements by tracking brackets and strings. It leaves validation to
// later stages. A truncated record ends where the next one evidently starts: at a '{' that is
// neither a value nor indented further than the record's own start.
class JsonFramer final : public Framer {
 public:
  JsonFramer(JsonLayout layout, RawRecordLimit limit) : layout_(layout), limit_(limit) {}

  [[nodiscard]] Result split(std::string_view text, InputState state,
                             std::vector<Piece>& pieces) override;

 private:
  // The effect of one byte on the current record.
  enum class Step { continues, ends_before, ends_after };

  // The state of a record whose end has not been seen.
  struct OpenRecord {
    std::int64_t line = 0;
    std::int64_t column = 0;
    std::int64_t depth = 0;
    std::int64_t arrays = 0;  // how many of the open brackets are square
    char previous = 0;        // the last byte outside strings that was not blank
    bool in_string = false;
    bool escaped = false;
    bool discarded = false;  // it exceeded a limit, and has been reported
  };

  [[nodiscard]] bool starts_record(char byte);
  [[nodiscard]] bool add_valid_object(std::string_view text, std::vector<Piece>& pieces);
  [[nodiscard]] Step step(OpenRecord& record, char byte) const;
  [[nodiscard]] Step step_outside_string(OpenRecord& record, char byte) const;
  void count(char byte);
  [[nodiscard]] std::optional<BadLine> check_limits(OpenRecord& record, std::string_view piece);
  [[nodiscard]] std::optional<BadLine> finish(std::string_view rest, std::vector<Piece>& pieces);

  JsonLayout layout_;
  RawRecordLimit limit_;
  std::optional<OpenRecord> record_;
  std::size_t scanned_ = 0;  // the leading bytes of the text that belong to record_
  std::int64_t line_ = 1;
  std::int64_t column_ = 0;
  bool in_array_ = false;
};

}  // namespace bark
