#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/option_values.hpp"

namespace bark {

class CommandLine;

// What a command was given. Options go by their long name, without the dashes. To ask for one that
// the command has not declared is a mistake in the program, and throws std::logic_error.
class Arguments {
 public:
  explicit Arguments(const CommandLine& line);

  [[nodiscard]] const Command& command() const { return *command_; }
  // For code that serves several commands, of which only some have the option.
  [[nodiscard]] bool declares(std::string_view name) const;

  [[nodiscard]] bool has(std::string_view name) const { return !values(name).empty(); }
  // The last that was given.
  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] const std::vector<std::string>& values(std::string_view name) const;
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  // The words after `--`, for a command that accepts a child.
  [[nodiscard]] const std::vector<std::string>& child() const { return child_; }

  // The value as `parser` reads it, as in parsed("linger", parse_duration). A usage error gets the
  // option's name in front.
  template <class Parser>
  [[nodiscard]] auto parsed(std::string_view name, const Parser& parser) const
      -> std::optional<std::invoke_result_t<Parser, const std::string&>> {
    if (!has(name)) return std::nullopt;
    return parse_one(name, values(name).back(), parser);
  }
  // The same for each value of an option that collects them.
  template <class Parser>
  [[nodiscard]] auto parsed_all(std::string_view name, const Parser& parser) const {
    std::vector<std::invoke_result_t<Parser, const std::string&>> all;
    for (const std::string& text : values(name)) all.push_back(parse_one(name, text, parser));
    return all;
  }
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name, std::int64_t least,
                                                    std::int64_t most) const;

  // A usage error if `name` was given together with any of `others`.
  void refuse_with(std::string_view name, std::initializer_list<std::string_view> others) const;
  // A usage error if `name` was given without at least one of `others`.
  void require_with(std::string_view name, std::initializer_list<std::string_view> others) const;
  // A usage error unless there are as many operands as the command takes.
  void check_operands() const;

 private:
  template <class Parser>
  static auto parse_one(std::string_view name, const std::string& text, const Parser& parser) {
    try {
      return parser(text);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::usage) throw;
      throw Error(ErrorKind::usage, format("--{}: ", name) + error.message());
    }
  }

  const Command* command_;
  std::vector<OptionValues> options_;
  std::vector<std::string> operands_;
  std::vector<std::string> child_;
};

}  // namespace bark
