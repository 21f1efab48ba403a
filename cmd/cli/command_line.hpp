#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace bark {

// Sorts the words of a command line, one at a time, into the command's name, options, operands and
// a child command. This is the part that CLI11 gets wrong: it takes brackets off operands, lets
// `--name=` swallow the next word, and knows neither `-20` nor `-- COMMAND`.
class CommandLine {
 public:
  // A `program` such as /usr/bin/bark-tail stands for the words "bark tail".
  explicit CommandLine(std::string_view program);

  // Throws a usage error for an unknown command or option. More words may be added after that.
  void add(std::string_view word);

  // Until a whole name has been seen, this has only the global options, and `run` is null.
  [[nodiscard]] const Command& command() const { return *command_; }
  // The words of the name so far: "", "topic" or "topic create".
  [[nodiscard]] const std::string& name() const { return name_; }
  // The option whose value the next word would be, or null.
  [[nodiscard]] const Option* awaiting_value() const { return awaiting_; }
  // Whether `--` has been seen.
  [[nodiscard]] bool options_ended() const { return options_ended_; }

  // Each option as one word, with its value, if it takes one, as the next.
  [[nodiscard]] const std::vector<std::string>& option_words() const { return option_words_; }
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  [[nodiscard]] const std::vector<std::string>& child() const { return child_; }

 private:
  void add_plain(std::string_view word);
  void add_long_option(std::string_view word);
  void add_short_options(std::string_view word);
  const Option& add_option(std::string_view spelling, std::string_view word);

  const Command* command_;
  std::string name_;
  const Option* awaiting_ = nullptr;
  bool options_ended_ = false;
  std::vector<std::string> option_words_;
  std::vector<std::string> operands_;
  std::vector<std::string> child_;
};

// "bark", or "bark topic create" for that name.
[[nodiscard]] std::string invocation(std::string_view name);

}  // namespace bark
