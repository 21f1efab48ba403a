#pragma once

#include <memory>
#include <span>

#include "append/types.hpp"
#include "text/piece_parser.hpp"
#include "text/text_decoder.hpp"

namespace bark {

// Records in input order, and perhaps the bad line that follows them.
struct InputRun {
  Records records;
  std::span<const Piece> pieces;  // what each record was made from
  std::optional<BadLine> bad;
};

// Turns the bytes of one input into records. It does no I/O, and gives the same records however the
// bytes are split. Its memory is bounded by the topic's largest record.
//
// Give it bytes by room() and commit(), or by feed(), and take runs from next() until there is
// none. Do that again for more bytes, and once more after finish(). A run's views last until the
// next call of any of these.
class InputParser {
 public:
  // `options` and `warnings` must outlive it. Without the latter it gives no warning.
  InputParser(const InputOptions& options, SinkLimits limits, InputWarnings* warnings = nullptr);

  // When the input was last written, which gives a syslog time its year. By default, when each
  // record is read.
  void set_modified(Timestamp time) { records_.set_modified(time); }

  // Where to read to.
  [[nodiscard]] std::span<char> room();
  // `now` is the default timestamp of the records that these bytes complete.
  void commit(std::size_t bytes, Timestamp now);
  void feed(std::string_view bytes, Timestamp now);
  void finish(Timestamp now);
  // In place of all those: one record's bytes, which are neither decoded nor cut, nor copied.
  void feed_piece(std::string_view bytes, Timestamp now);

  [[nodiscard]] std::optional<InputRun> next();

  // The record that keeps a bad line as it is.
  [[nodiscard]] Record verbatim(std::string_view bytes) const {
    return records_.verbatim(bytes, now_);
  }
  // Whether the input is read as text, and not as bytes.
  [[nodiscard]] bool reads_text() const { return decoder_.has_value(); }
  // Whether records are cut at a delimiter. If not, a record may take several lines.
  [[nodiscard]] bool is_delimited() const { return spacing_ == Spacing::keep; }

 private:
  void drop_used();
  void choose_framer(std::string_view text);
  void cut();
  [[nodiscard]] InputRun parse_pieces();
  [[nodiscard]] InputRun parse_concatenated();

  const InputOptions& options_;
  SinkLimits limits_;
  InputWarnings* warnings_;
  std::optional<TextDecoder> decoder_;
  std::unique_ptr<Framer> framer_;  // null until the start of the input has told which
  Spacing spacing_ = Spacing::keep;
  PieceParser records_;

  Buffer text_;
  std::size_t used_ = 0;     // how much of text_ has been cut
  std::size_t decoded_ = 0;  // and how much of it may be
  Flow flow_ = Flow::open;
  Timestamp now_;

  std::vector<Piece> pieces_;
  std::size_t pieces_parsed_ = 0;
  std::optional<BadLine> bad_after_pieces_;
  std::int64_t pieces_fed_ = 0;

  bool splits_lines_ = false;  // a line of concatenated objects is a record for each
  Piece concatenated_;         // the part of such a line that is not yet cut
  Piece object_;               // the last object that was cut from it
};

}  // namespace bark
