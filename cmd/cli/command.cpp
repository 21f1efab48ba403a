#include "cli/command.hpp"

#include <algorithm>

#include "base/units.hpp"

namespace bark {
namespace {

constexpr std::array options_of_every_command{
    Option{.letter = 'd',
           .name = "dir",
           .value = "DIR",
           .help = "The log directory. Default: $BARK_DIR, or else bark in $XDG_DATA_HOME or in "
                   "~/.local/share.",
           .completes = Completes::directory},
    Option{.name = "lock-timeout",
           .value = "DURATION",
           .help = "Give up on a lock that another process holds for this long. Default: 30s."},
    Option{.letter = 'q',
           .name = "quiet",
           .help = "Print no notes and no progress bar. Warnings and errors are still printed."},
    Option{.letter = 'h', .name = "help", .help = "Print help, and do nothing else."},
    Option{.letter = 'V', .name = "version", .help = "Print the version, and do nothing else."},
};

bool is_spelled(const Option& option, std::string_view spelling) {
  if (spelling.starts_with("--") && spelling.substr(2) == option.name) return true;
  if (spelling.size() == 2 && spelling[1] == option.letter) return true;
  if (option.aliases.empty()) return false;
  const std::vector<std::string_view> aliases = split(option.aliases, ' ');
  return std::ranges::find(aliases, spelling) != aliases.end();
}

}  // namespace

constexpr OptionGroup global_options{"Options of every command", options_of_every_command};

std::vector<std::string> Option::spellings() const {
  std::vector<std::string> all;
  if (letter != '\0') all.push_back({'-', letter});
  all.push_back("--" + std::string(name));
  if (aliases.empty()) return all;
  for (const std::string_view alias : split(aliases, ' ')) all.emplace_back(alias);
  return all;
}

std::string Option::full_help() const {
  return std::string(help) + (repeat == Repeat::collects ? " May be repeated." : "");
}

std::string Command::page_name() const {
  std::string page = "bark-" + std::string(name);
  std::ranges::replace(page, ' ', '-');
  return page;
}

std::vector<const Option*> Command::options() const {
  std::vector<const Option*> all;
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) all.push_back(&option);
  }
  for (const Option& option : global_options.options) {
    // A command may have a use of its own for a name, as `topic schema` has for --version.
    const auto is_namesake = [&](const Option* own) { return own->name == option.name; };
    if (std::ranges::none_of(all, is_namesake)) all.push_back(&option);
  }
  return all;
}

const Option* Command::find_option(std::string_view spelling) const {
  for (const Option* option : options()) {
    if (is_spelled(*option, spelling)) return option;
  }
  return nullptr;
}

const Command* find_command(std::string_view name) {
  for (const Command* command : all_commands()) {
    if (command->name == name) return command;
  }
  return nullptr;
}

std::vector<std::string> command_words_after(std::string_view prefix) {
  const std::string start = prefix.empty() ? "" : std::string(prefix) + ' ';
  std::vector<std::string> words;
  for (const Command* command : all_commands()) {
    if (command->visibility == Visibility::hidden || !command->name.starts_with(start)) continue;
    const std::string_view word = split(command->name.substr(start.size()), ' ').front();
    if (std::ranges::find(words, word) == words.end()) words.emplace_back(word);
  }
  return words;
}

}  // namespace bark
