#pragma once

#include <string>
#include <string_view>

namespace bark {

// Passes what a command writes to its stderr on to ours, and remembers the last line.
class ErrorRelay {
 public:
  // With `whole_lines`, an unfinished line is held back, so that the lines of several runs do not
  // mix.
  explicit ErrorRelay(bool whole_lines) : whole_lines_(whole_lines) {}

  void add(std::string_view bytes);
  // Writes out an unfinished line, and holds none back from now on. Returns the start of the last
  // line that is not blank.
  [[nodiscard]] std::string finish();

 private:
  void remember(std::string_view bytes);
  void end_line();

  bool whole_lines_;
  std::string held_;
  std::string line_;  // the start of the unfinished line
  std::string last_line_;
};

}  // namespace bark
