#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "record/record.hpp"
#include "text/display.hpp"

namespace bark {

// Fixed text with a record's parts in it, by kcat's tokens. As there, a null key or value prints
// nothing and has the length -1, and a null header prints as NAME=NULL.
class OutputTemplate {
 public:
  // Throws a usage error for an unknown token or escape.
  [[nodiscard]] static OutputTemplate parse(std::string_view text);

  void add_text(std::string_view bytes) { pieces_.back().text += bytes; }
  // `token` is the letter after a '%'.
  void add_token(char token);

  void append(std::string_view topic, const Record& record, Display display, Buffer& out) const;

 private:
  struct Piece {
    std::string text;
    char token = 0;  // follows the text; the last piece has none
  };

  std::vector<Piece> pieces_ = std::vector<Piece>(1);
};

}  // namespace bark
