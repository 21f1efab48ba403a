#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace bark {

// The pass over argv that comes before CLI11. It picks the command, rewrites `-20` as `--lines=20`,
// and looks up each option, so that CLI11 need only be told of those that occur. It takes one word
// at a time, because completion works on a line that is unfinished or has mistakes.
class CommandLine {
 public:
  // A `program` such as /usr/bin/bark-tail stands for the words "bark tail".
  explicit CommandLine(std::string_view program);

  // Throws a usage error for an unknown command or option. More words may be added after that.
  void add(std::string_view word);

  // Until the name is complete, this is a placeholder with only the global options and no `run`.
  [[nodiscard]] const Command& command() const { return *command_; }
  // The words of the name so far: "", "topic" or "topic create".
  [[nodiscard]] const std::string& name() const { return name_; }
  // The option whose value the next word would be, or null.
  [[nodiscard]] const Option* awaiting_value() const { return awaiting_; }
  // Whether `--` has been seen.
  [[nodiscard]] bool options_ended() const { return options_ended_; }
  // All the words but those of the name, and the options that occur in them.
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  [[nodiscard]] const std::vector<const Option*>& options() const { return options_; }

 private:
  void extend_name(std::string_view word);
  void find_options(std::string_view word);
  [[nodiscard]] const Option& find_option(std::string_view spelling, std::string_view word) const;

  const Command* command_;
  std::string name_;
  const Option* awaiting_ = nullptr;
  bool options_ended_ = false;
  std::vector<std::string> words_;
  std::vector<const Option*> options_;
};

}  // namespace bark
