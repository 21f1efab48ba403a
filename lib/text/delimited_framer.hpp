#pragma once

#include "text/framer.hpp"

namespace bark {

enum class BlankLines { keep, drop };

// Cuts at a delimiter of any length. The last piece needs none. An empty delimiter makes the whole
// input one piece, even if that is empty.
class DelimitedFramer final : public Framer {
 public:
  DelimitedFramer(std::string delimiter, BlankLines blank_lines, PieceLimit limit)
      : delimiter_(std::move(delimiter)), blank_lines_(blank_lines), limit_(limit) {}

  [[nodiscard]] Cut cut(std::string_view text, Flow flow, std::vector<Piece>& pieces) override;

 private:
  [[nodiscard]] const char* find_delimiter(const char* from, const char* end) const;
  [[nodiscard]] Cut cut_unfinished(std::string_view rest);
  // False if the piece is too long, and this was not yet said.
  [[nodiscard]] bool take(std::string_view bytes, std::vector<Piece>& pieces);

  std::string delimiter_;
  BlankLines blank_lines_;
  PieceLimit limit_;
  std::int64_t line_ = 0;     // of the last piece that was taken
  std::size_t searched_ = 0;  // no delimiter starts in this many bytes of the text
  bool discarding_ = false;   // the rest of a piece that was too long
};

}  // namespace bark
