#pragma once

#include "text/framer.hpp"

namespace bark {

enum class BlankLines { keep, drop };

// Splits input at a delimiter of any length, which is optional after the last record. An empty
// delimiter makes the whole input one record, even if the input is empty.
class DelimitedFramer final : public Framer {
 public:
  DelimitedFramer(std::string delimiter, BlankLines blank_lines, RawRecordLimit limit,
                  std::int64_t first_line = 1)
      : delimiter_(std::move(delimiter)),
        blank_lines_(blank_lines),
        limit_(limit),
        line_(first_line - 1) {}

  [[nodiscard]] Result split(std::string_view text, InputState state,
                             std::vector<Piece>& pieces) override;
  [[nodiscard]] std::int64_t next_line() const override { return line_ + 1; }

 private:
  [[nodiscard]] const char* find_delimiter(const char* from, const char* end) const;
  [[nodiscard]] Result split_unfinished(std::string_view rest);
  // Returns false if the record is too long and has not been reported yet.
  [[nodiscard]] bool add_record(std::string_view bytes, std::vector<Piece>& pieces);

  std::string delimiter_;
  BlankLines blank_lines_;
  RawRecordLimit limit_;
  std::int64_t line_;         // the number of the last record
  std::size_t searched_ = 0;  // no delimiter starts in this many leading bytes
  bool discarding_ = false;   // inside a record that was too long
};

}  // namespace bark
