#pragma once

#include "base/regex.hpp"
#include "text/framer.hpp"

namespace bark {

// Starts a record at each line that matches a pattern, and joins the other lines to the one before.
// Blank lines are kept inside a record, and dropped around it. `start` must outlive the framer.
class MultilineFramer final : public Framer {
 public:
  MultilineFramer(const Regex& start, RawRecordLimit limit, std::int64_t first_line)
      : start_(start), limit_(limit), line_(first_line) {}

  [[nodiscard]] Result split(std::string_view text, InputState state,
                             std::vector<Piece>& pieces) override;
  [[nodiscard]] std::int64_t next_line() const override { return open_ ? open_->line : line_; }
  [[nodiscard]] bool awaits_pause() const override { return open_.has_value(); }
  void pause() override { is_paused_ = true; }

 private:
  // A record that more lines may join. It begins where the unconsumed text does.
  struct OpenRecord {
    std::int64_t line = 0;
    std::size_t size = 0;  // through its last line that is not blank
  };

  void close(std::string_view rest, std::vector<Piece>& pieces);
  [[nodiscard]] BadLine begin_discarding(std::int64_t line);

  const Regex& start_;
  RawRecordLimit limit_;
  std::int64_t line_;  // the first one that has not been examined
  std::optional<OpenRecord> open_;
  std::size_t examined_ = 0;     // bytes of whole lines, from the start of the unconsumed text
  std::size_t searched_ = 0;     // for a line end, likewise
  bool is_discarding_ = false;   // inside a record that was too long
  bool is_inside_line_ = false;  // and inside one of its lines
  bool is_paused_ = false;
};

}  // namespace bark
