#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "record/headers.hpp"

namespace bark {

// `open` means that more input may follow.
enum class InputState { open, ended };

// These bytes are white space, both in JSON and on a line of text.
inline constexpr std::string_view blanks = " \t\r\n";

// The input bytes of one record, before its key, value and time are extracted.
struct Piece {
  std::string_view bytes;  // a null pointer makes a tombstone
  std::int64_t line = 0;   // its first line, from 1; with a custom delimiter, its ordinal
};

// A part of the input that cannot become a record.
struct BadLine {
  std::int64_t line = 0;
  NullableBytes bytes;             // null if the bytes are too many to hold, or are missing
  Message cause;                   // in lower case, to follow "FILE:LINE: "
  std::int64_t first_line = line;  // where it starts, if the fault is on a later line
};

// Finds the record boundaries in one input. The result does not depend on how the input is divided
// among calls, and the total time is linear in its size.
class Framer {
 public:
  // A run is this short so that its records are still in the CPU cache when they are encoded.
  static constexpr std::size_t max_run_records = 256;

  struct Result {
    std::size_t consumed = 0;    // the next call's text must start after these bytes
    std::optional<BadLine> bad;  // comes after the records
  };

  Framer() = default;
  Framer(const Framer&) = delete;
  Framer& operator=(const Framer&) = delete;
  virtual ~Framer() = default;

  // Adds the next records of `text` to `raw_records`, which must be empty. If it finds neither a
  // record nor a bad line, it needs more text or has finished.
  [[nodiscard]] virtual Result split(std::string_view text, InputState state,
                                     std::vector<Piece>& pieces) = 0;

  // The first line that has not been fully handed out or dropped. Not every framer knows it.
  [[nodiscard]] virtual std::int64_t next_line() const { return 0; }
  // Whether it holds back whole lines, because the next ones could change their meaning.
  [[nodiscard]] virtual bool awaits_pause() const { return false; }
  // Tells it that the input has gone quiet, so that the next split() hands out those lines.
  virtual void pause() {}
  // What another framer needs in order to go on from next_line().
  [[nodiscard]] virtual std::string saved_state() const { return {}; }
};

// Limits the size of a raw record, so that an endless one cannot exhaust memory.
class RawRecordLimit {
 public:
  // Use this for input that is stored unchanged, except for `overhead` bytes.
  [[nodiscard]] static RawRecordLimit of_bytes(std::size_t record_bytes, std::size_t overhead);
  // Use this for JSON that is unescaped or minified first, and so may be much larger than its
  // record.
  [[nodiscard]] static RawRecordLimit of_json(std::size_t record_bytes);

  // Any raw record up to this size is allowed, so allows() need not be called.
  [[nodiscard]] std::size_t safe_bytes() const { return safe_bytes_; }
  // `raw` is the record so far. It may only grow between calls, until restart().
  [[nodiscard]] bool allows(std::string_view piece);
  void restart() { count_ = {}; }

  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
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
  std::size_t safe_bytes_ = 0;  // also the limit on count_.bytes
  std::size_t max_bytes_ = 0;
  Count count_;
};

}  // namespace bark
