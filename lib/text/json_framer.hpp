#pragma once

#include "text/framer.hpp"

namespace bark {

enum class JsonLayout {
  lines,      // one record to a line
  documents,  // one after another, over several lines or several to a line
  array,      // the elements of a top-level array, or of several in a row
};

// Tells the layout from how `text` starts, or nothing if more of it must be seen. A whole first
// line of JSON Lines is always enough. `opener` is what a record is expected to start with: '{', or
// '[' if records are arrays.
[[nodiscard]] std::optional<JsonLayout> detect_json_layout(std::string_view text, Flow flow,
                                                           char opener);

// Whether a line is two or more valid objects with only blanks between them, as Firehose writes.
[[nodiscard]] bool is_concatenated_json(std::string_view line);
// Takes a valid object, and the blanks around it, off the front of `text`.
[[nodiscard]] std::optional<std::string_view> take_json_object(std::string_view& text);

// Cuts the layouts that lines do not: it follows brackets and strings, and leaves it to others to
// say whether a piece is valid. A record that is cut short ends where the next one plainly starts.
class JsonFramer final : public Framer {
 public:
  JsonFramer(JsonLayout layout, PieceLimit limit) : layout_(layout), limit_(limit) {}

  [[nodiscard]] Cut cut(std::string_view text, Flow flow, std::vector<Piece>& pieces) override;

 private:
  // What a byte does to the record.
  enum class Step { goes_on, ends_before, ends_after };

  // The state of a record whose end has not been seen.
  struct OpenRecord {
    std::int64_t line = 0;
    std::int64_t column = 0;
    std::int64_t depth = 0;
    std::int64_t arrays = 0;  // how many of the open brackets are square
    char previous = 0;        // the last byte outside strings that was not blank
    bool in_string = false;
    bool escaped = false;
    bool discarded = false;  // it was over a limit, and that was said
  };

  [[nodiscard]] bool starts_record(char byte);
  [[nodiscard]] bool take_valid_object(std::string_view text, std::vector<Piece>& pieces);
  [[nodiscard]] Step step(OpenRecord& record, char byte) const;
  [[nodiscard]] Step step_outside_string(OpenRecord& record, char byte) const;
  void count(char byte);
  [[nodiscard]] std::optional<BadLine> check_limits(OpenRecord& record, std::string_view piece);
  [[nodiscard]] std::optional<BadLine> finish(std::string_view rest, std::vector<Piece>& pieces);

  JsonLayout layout_;
  PieceLimit limit_;
  std::optional<OpenRecord> record_;
  std::size_t scanned_ = 0;  // how much of the text belongs to record_
  std::int64_t line_ = 1;
  std::int64_t column_ = 0;
  bool in_array_ = false;
};

}  // namespace bark
