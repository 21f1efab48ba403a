#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Commands and their options as plain data. Parsing, --help, the manual's synopses and options, and
// the shells' completions all come from these declarations. A command's file reads:
//
//   constexpr std::array trim_options{
//       Option{.letter = 'b', .name = "before", .value = "POS", .help = "Drop what is before
//       POS."}};
//   constexpr std::array trim_groups{OptionGroup{"Options", trim_options}};
//   void run_trim(const Arguments& arguments, CommandContext& context) { ... }
//
//   extern constexpr Command topic_trim_command{.name = "topic trim", ..., .run = run_trim};
//
// and cmd/commands.inc gets the line BARK_COMMAND(topic_trim).
namespace bark {

class Arguments;
class CommandContext;

// What a shell offers for a value or an operand.
enum class Completes { nothing, topic, group, codec, setting, file, directory, command };

enum class Repeat { last_wins, collects };  // the help of one that collects says so by itself

struct Option {
  char letter = '\0';        // 'o' for -o
  std::string_view name;     // "from" for --from; required, and the name to ask Arguments for
  std::string_view aliases;  // as typed, between spaces: "-F --offset"
  std::string_view value;    // "POS"; empty if the option takes none
  std::string_view help;     // whole sentences, for both --help and the manual
  Repeat repeat = Repeat::last_wins;
  Completes completes = Completes::nothing;
  std::string_view words;  // fixed words to offer as well: "stop skip keep"

  [[nodiscard]] bool takes_value() const { return !value.empty(); }
  // Every way to type it: "-o", "--from", "--offset".
  [[nodiscard]] std::vector<std::string> spellings() const;
  // `help`, and that the option may be repeated if that is so.
  [[nodiscard]] std::string full_help() const;
};

// Several commands may list the same group.
struct OptionGroup {
  std::string_view heading;
  std::span<const Option> options;
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Operands {
  std::size_t least = 0;
  std::size_t most = 0;
  Completes first = Completes::nothing;
  Completes rest = Completes::nothing;
};

// An option of another tool that we lack, and what to say to whoever types it.
struct Habit {
  std::string_view word;  // "-e"
  std::string_view hint;  // "bark stops at the end unless -f is given"
};

enum class Child { refused, accepted };  // whether `-- COMMAND...` may follow
enum class Visibility { listed, hidden };

struct Command {
  std::string_view name;         // "produce", or two words: "topic create"
  std::string_view usage;        // what follows the name, one form to a line: "TOPIC [FILE...]"
  std::string_view summary;      // a short phrase in lower case, with no full stop
  std::string_view description;  // whole sentences; a newline starts a paragraph
  Operands operands;
  Child child = Child::refused;
  std::span<const OptionGroup> groups;
  std::span<const Habit> habits;
  std::string_view number_option;  // the name of the option that a bare -20 gives a value to
  Visibility visibility = Visibility::listed;
  void (*run)(const Arguments&, CommandContext&) = nullptr;

  // "bark-topic-create"
  [[nodiscard]] std::string page_name() const;
  // Its own, then those of every command.
  [[nodiscard]] std::vector<const Option*> options() const;
  // By spelling, such as "-o" or "--from". Null if it has none such.
  [[nodiscard]] const Option* find_option(std::string_view spelling) const;
};

// The options that every command takes, before or after its name.
extern const OptionGroup global_options;

// The table in cmd/commands.inc.
[[nodiscard]] std::span<const Command* const> all_commands();
// Null if there is none of that name.
[[nodiscard]] const Command* find_command(std::string_view name);
// The words that can follow `prefix` ("" or "topic") in the names of listed commands.
[[nodiscard]] std::vector<std::string> command_words_after(std::string_view prefix);

}  // namespace bark
