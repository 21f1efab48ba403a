#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "text/framer.hpp"

namespace bark {

// The unit in which positions in an input are counted.
enum class InputUnit { line, record, file, value };

// Remembers each record's position in the input until the record is stored, so that an error can
// say where to resume. Records and dead letters are each numbered from 0, in the order in which
// their sink received them.
class ResumeTracker {
 public:
  // How many records and dead letters, counted from the first, are all stored.
  struct Prefix {
    std::int64_t records = 0;
    std::int64_t dead_letters = 0;
  };
  struct ResumePoint {
    std::string location;  // as in "line 2 of stdin"
    std::int64_t records_before = 0;
    bool is_past_all = false;  // everything that was added is stored
  };

  void begin_input(std::string name, InputUnit unit);
  // `delimited` is InputParser::is_delimited().
  void add_records(std::span<const Piece> pieces, bool delimited);
  void add_skipped(std::int64_t line);
  void add_dead_letter(std::int64_t line);

  void forget(Prefix stored);
  // For a caller that will never ask for a resume point.
  void forget_all() { forget({records_, dead_letters_forgotten_ + std::ssize(dead_letters_)}); }
  // How many entries forget() has not yet freed. Records on consecutive lines share an entry.
  [[nodiscard]] std::size_t entries() const { return runs_.size() + dead_letters_.size(); }

  // The first position that is not stored, or else the one after the last.
  [[nodiscard]] ResumePoint resume_point(Prefix stored) const;

 private:
  struct Position {
    std::size_t input = 0;
    std::int64_t line = 0;
    std::int64_t index = 0;  // among the pieces that start on that line
  };
  // Records on consecutive lines. For a dead letter, `first_record` is the record that follows it.
  struct Run {
    Position start;
    std::int64_t first_record = 0;
    std::int64_t count = 0;
  };
  struct NamedInput {
    std::string name;
    InputUnit unit;
  };

  void advance_to(std::int64_t line);
  void add_run(std::int64_t line, std::int64_t count);
  [[nodiscard]] std::string describe(Position position) const;

  std::vector<NamedInput> inputs_;
  Position last_;
  bool delimited_ = true;
  std::deque<Run> runs_;
  std::deque<Run> dead_letters_;
  std::int64_t records_ = 0;
  std::int64_t dead_letters_forgotten_ = 0;
};

}  // namespace bark
