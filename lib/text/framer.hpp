#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "record/headers.hpp"

namespace bark {

// Whether more bytes may follow those that are given.
enum class Flow { open, ended };

// What is blank to JSON, and on a line of text.
inline constexpr std::string_view blanks = " \t\r\n";

// The part of an input that makes one record.
struct Piece {
  std::string_view bytes;
  std::int64_t line = 0;  // where it starts, from 1. With a delimiter of the user's, its number
};

// A part of an input that makes no record.
struct BadLine {
  std::int64_t line = 0;
  NullableBytes bytes;  // null if they are too many to hold, or if it is their absence that is bad
  Message cause;        // in lower case, to follow "FILE:LINE: "
};

// Finds where the records of one input begin and end. The result does not depend on how the input
// is split among calls, and no byte is looked at over and over.
class Framer {
 public:
  // Few enough that a run's records are still in the processor's cache when they are encoded.
  static constexpr std::size_t most_pieces = 256;

  struct Cut {
    std::size_t used = 0;        // the next call's text starts this much further on
    std::optional<BadLine> bad;  // follows the pieces
  };

  Framer() = default;
  Framer(const Framer&) = delete;
  Framer& operator=(const Framer&) = delete;
  virtual ~Framer() = default;

  // Puts the next pieces of `text` into the empty `pieces`. With no piece and no bad line, it needs
  // more text, or has finished.
  [[nodiscard]] virtual Cut cut(std::string_view text, Flow flow, std::vector<Piece>& pieces) = 0;
};

// Bounds the input that one record may take.
class PieceLimit {
 public:
  // For input that is stored as it is, but for `overhead` bytes.
  [[nodiscard]] static PieceLimit of_bytes(std::size_t record_bytes, std::size_t overhead);
  // For JSON that is unescaped or minified first, and so may be much larger than its record.
  [[nodiscard]] static PieceLimit of_json(std::size_t record_bytes);

  // A piece of this size is allowed, whatever it holds.
  [[nodiscard]] std::size_t sure_bytes() const { return sure_bytes_; }
  // `piece` is all of the piece that has been seen. Until restart(), it may only grow.
  [[nodiscard]] bool allows(std::string_view piece);
  void restart() { count_ = {}; }

  [[nodiscard]] BadLine exceeded_at(std::int64_t line) const;

 private:
  // Counts an escape as one byte, and indentation as none.
  struct Count {
    std::size_t scanned = 0;
    std::size_t bytes = 0;
    int escape_left = 0;
    bool after_backslash = false;
    bool in_indentation = false;

    void add(char byte);
  };

  std::size_t record_bytes_ = 0;
  std::size_t sure_bytes_ = 0;  // also the most that count_ may reach
  std::size_t most_bytes_ = 0;
  Count count_;
};

}  // namespace bark
