#pragma once

#include <memory>
#include <span>

#include "append/sink.hpp"
#include "text/piece_parser.hpp"
#include "text/text_decoder.hpp"

namespace bark {

// Consecutive records of the input, and the bad line that follows them, if any.
struct InputRun {
  Records records;
  std::span<const Piece> pieces;  // the source of each record
  std::optional<BadLine> bad;
  std::span<const std::string_view> topics;  // with `keep_topic`, that of each record, or ""
};

// Where a parser starts in a file that is being followed. Each record must then start on a line of
// its own, so JSON is read only as JSON Lines, and neither a lone CR nor UTF-16 is guessed.
struct InputResume {
  std::int64_t line = 1;
  std::string framer_state;
  std::optional<Timestamp> previous_time;
};

// Whether the input is decoded as text, and not treated as bytes.
[[nodiscard]] bool is_text_input(const InputOptions& options, const SinkLimits& limits);

// Turns the bytes of one input into records, in three stages: a TextDecoder converts text to UTF-8,
// a Framer finds the raw records, and a PieceParser extracts their fields. It does no I/O, and the
// records do not depend on how the bytes are divided. The topic's record limit bounds its memory.
//
// Supply bytes with room() and commit(), or with feed(), and call next() until it returns nullopt.
// Repeat that for more bytes, and once more after finish(). A run is valid until the next such
// call.
class InputParser {
 public:
  // `options` and `warnings` must outlive the parser. `warnings` may be null.
  InputParser(const InputOptions& options, SinkLimits limits, InputWarnings* warnings = nullptr,
              std::optional<InputResume> resume = {});

  // Sets the input's modification time, which decides the year of a syslog date. The default is the
  // time when each record is read.
  void set_modified(Timestamp time) { records_.set_modified(time); }

  // Returns the space to read the next bytes into.
  [[nodiscard]] std::span<char> room();
  // `now` is the default timestamp of the records that these bytes complete.
  void commit(std::size_t bytes, Timestamp now);
  void feed(std::string_view bytes, Timestamp now);
  void finish(Timestamp now);
  // Supplies exactly one raw record, instead of a stream. Its bytes are not decoded, split or
  // copied.
  void feed_piece(std::string_view bytes, Timestamp now);

  // Throws ErrorKind::bad_input for a fault of the whole input, such as a CSV file's header.
  [[nodiscard]] std::optional<InputRun> next();

  // These are as in Framer. After pause(), call next() as after more bytes.
  [[nodiscard]] std::int64_t next_line() const;
  [[nodiscard]] bool awaits_pause() const { return framer_ && framer_->awaits_pause(); }
  void pause() { framer_->pause(); }
  [[nodiscard]] std::string framer_state() const;
  // Whether whole lines wait because none of them has a time yet.
  [[nodiscard]] bool awaits_first_time() const { return awaits_first_time_; }

  // Returns a record that stores a bad line unchanged.
  [[nodiscard]] Record verbatim(std::string_view bytes) const {
    return records_.verbatim(bytes, now_);
  }
  // Returns true if the input is decoded as text, and false if it is treated as bytes.
  [[nodiscard]] bool reads_text() const { return decoder_.has_value(); }
  // Returns false if a record may span several lines.
  [[nodiscard]] bool is_delimited() const {
    return spacing_ == Spacing::keep && !options_.multiline && !options_.csv;
  }

 private:
  void drop_consumed();
  void choose_framer(std::string_view text);
  [[nodiscard]] std::unique_ptr<Framer> framer_by_option() const;
  [[nodiscard]] bool find_first_time(std::string_view text);
  void split();
  [[nodiscard]] InputRun parse_pieces();
  [[nodiscard]] InputRun parse_concatenated();

  const InputOptions& options_;
  SinkLimits limits_;
  InputWarnings* warnings_;
  bool is_followed_;
  InputResume resume_;
  std::optional<TextDecoder> decoder_;
  std::unique_ptr<Framer> framer_;  // null until the input's layout is known
  Spacing spacing_ = Spacing::keep;
  PieceParser records_;

  Buffer text_;
  std::size_t consumed_ = 0;  // the bytes of text_ that the framer has consumed
  std::size_t decoded_ = 0;   // the bytes of text_ that are decoded
  InputState flow_ = InputState::open;
  Timestamp now_;

  std::vector<Piece> raw_records_;
  std::size_t parsed_count_ = 0;
  std::optional<BadLine> pending_bad_line_;
  std::int64_t fed_count_ = 0;

  bool awaits_first_time_ = false;
  bool splits_lines_ = false;  // each of a line's concatenated objects is a record
  Piece concatenated_;         // the rest of such a line
  Piece object_;               // the object that was last split from it
};

}  // namespace bark
