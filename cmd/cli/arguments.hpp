#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/parser.hpp"

namespace bark {

class CommandLine;

// A parsed command line. Options are looked up by long name, without the dashes. Asking for one
// that the command does not declare is a bug, and throws std::logic_error.
class Arguments {
 public:
  explicit Arguments(const CommandLine& line);

  // Throws a usage error for a wrong number of operands, or a violated needs() or excludes(). It is
  // a separate step, since --help and completion must work in spite of those.
  void check() const;

  [[nodiscard]] const Command& command() const { return *command_; }
  [[nodiscard]] bool has(std::string_view name) const { return !values(name).empty(); }
  // For code that serves several commands, of which only some declare the option.
  [[nodiscard]] bool has_if_declared(std::string_view name) const {
    return parsed_.values.contains(name);
  }
  // The last value that was given.
  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] const std::vector<std::string>& values(std::string_view name) const;
  [[nodiscard]] const std::vector<std::string>& operands() const { return parsed_.operands; }
  // The words after `--`, for a command that accepts a child.
  [[nodiscard]] const std::vector<std::string>& child() const { return child_; }

  // Converts the last value, as in parsed("linger", parse_duration). A usage error from `parser` is
  // prefixed with the option's name.
  template <class Parser>
  [[nodiscard]] auto parsed(std::string_view name, const Parser& parser) const
      -> std::optional<std::invoke_result_t<Parser, const std::string&>> {
    if (!has(name)) return std::nullopt;
    return parse_one(name, values(name).back(), parser);
  }
  // Converts each value of a repeatable option.
  template <class Parser>
  [[nodiscard]] auto parsed_all(std::string_view name, const Parser& parser) const {
    std::vector<std::invoke_result_t<Parser, const std::string&>> all;
    for (const std::string& text : values(name)) all.push_back(parse_one(name, text, parser));
    return all;
  }
  [[nodiscard]] std::optional<std::int64_t> integer(
      std::string_view name, std::int64_t min,
      std::int64_t max = std::numeric_limits<std::int64_t>::max()) const;

 private:
  template <class Parser>
  static auto parse_one(std::string_view name, const std::string& text, const Parser& parser) {
    try {
      return parser(text);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::usage) throw;
      throw error.prefixed(format("--{}: ", name));
    }
  }

  const Command* command_;
  std::vector<const Option*> declared_;
  ParsedWords parsed_;
  std::vector<std::string> child_;
};

}  // namespace bark
