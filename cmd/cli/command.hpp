#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/option.hpp"

// Commands as plain data. Parsing, --help, the manual's synopses and options, and the shells'
// completions all come from these declarations. To add a command, define a Command in a file of its
// own (topic/alter.cpp is a short one), and list it in commands.inc.
namespace bark {

class Arguments;
class CommandContext;

struct OptionGroup {
  std::string_view heading;
  std::span<const Option> options;
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Operands {
  std::size_t min = 0;
  std::size_t max = 0;
  Completes first = Completes::nothing;
  Completes rest = Completes::nothing;
};

inline constexpr Operands one_topic{1, 1, Completes::topic};
inline constexpr Operands one_group{1, 1, Completes::group};
inline constexpr Operands topic_operands{1, any_number, Completes::topic, Completes::topic};

// Advice for a user who types another tool's option.
struct OptionHint {
  std::string_view spellings;  // "-t --topic"
  std::string_view advice;
};

enum class Child { refused, accepted };  // whether `-- COMMAND...` may follow
enum class Visibility { listed, hidden };

struct Command {
  std::string_view name;         // "produce", or two words: "topic create"
  std::string_view usage;        // what follows the name, one form to a line: "TOPIC [FILE...]"
  std::string_view summary;      // a short phrase in lower case, with no full stop
  std::string_view description;  // whole sentences; a newline starts a paragraph
  std::string_view examples;     // shell commands and comments; tests/cli/examples.bats runs them
  Operands operands;
  Child child = Child::refused;
  std::array<OptionGroup, 7> groups;  // those that are not needed stay empty
  std::span<const OptionHint> hints;
  std::span<const OptionHint> shared_hints;  // `hints` override these
  std::string_view number_option;            // "--lines" makes -20 mean --lines=20
  Visibility visibility = Visibility::listed;
  void (*run)(const Arguments&, CommandContext&) = nullptr;

  // "bark-topic-create"
  [[nodiscard]] std::string page_name() const;
  // The command's own options, and then the global ones.
  [[nodiscard]] std::vector<const Option*> options() const;
  // Returns null if the command has no option with this spelling, such as "-o" or "--from".
  [[nodiscard]] const Option* find_option(std::string_view spelling) const;
};

// The options that every command takes, before or after its name.
extern const OptionGroup global_options;

// The table in commands.inc.
[[nodiscard]] std::span<const Command* const> all_commands();
// Returns null if no command has that name.
[[nodiscard]] const Command* find_command(std::string_view name);
// The words that can follow `prefix` ("" or "topic") in the names of listed commands.
[[nodiscard]] std::vector<std::string> command_words_after(std::string_view prefix);
// Puts a space between the two, unless one is empty.
[[nodiscard]] std::string join_words(std::string_view first, std::string_view second);
// "bark", or "bark topic create" for that name.
[[nodiscard]] inline std::string invocation(std::string_view name) {
  return join_words("bark", name);
}

}  // namespace bark
