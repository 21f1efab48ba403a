#include "cli/command.hpp"

#include <algorithm>

#include "base/units.hpp"

namespace bark {
namespace {

constexpr std::array options_of_every_command{
    Option("-d, --dir DIR",
           "The log directory. Default: $BARK_DIR, or else bark in $XDG_DATA_HOME or in "
           "~/.local/share.")
        .offers(Completes::directory),
    Option("--lock-timeout DURATION",
           "Fail after waiting this long for another process's lock. Default: 30s."),
    Option("-q, --quiet",
           "Print no notes and no progress bar. Warnings and errors are still printed."),
    Option("-h, --help", "Print help and exit."),
    Option("-V, --version", "Print the version and exit.")};

}  // namespace

constexpr OptionGroup global_options{"Options of every command", options_of_every_command};

std::vector<std::string_view> Option::spellings() const {
  std::vector<std::string_view> all = split(synopsis, ' ');
  if (takes_value()) all.pop_back();
  for (std::string_view& spelling : all) spelling = spelling.substr(0, spelling.find(','));
  return all;
}

std::string Command::page_name() const {
  std::string page = invocation(name);
  std::ranges::replace(page, ' ', '-');
  return page;
}

std::vector<const Option*> Command::options() const {
  std::vector<const Option*> all;
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) all.push_back(&option);
  }
  for (const Option& option : global_options.options) {
    // A command's own option hides a global one of the same name, as `topic schema --version` does.
    if (std::ranges::count(all, option.name, &Option::name) == 0) all.push_back(&option);
  }
  return all;
}

const Option* Command::find_option(std::string_view spelling) const {
  for (const Option* option : options()) {
    if (option->synopsis.find(spelling) == std::string_view::npos) continue;  // saves splitting it
    if (std::ranges::count(option->spellings(), spelling) > 0) return option;
  }
  return nullptr;
}

const Command* find_command(std::string_view name) {
  const auto commands = all_commands();
  const auto found = std::ranges::find(commands, name, &Command::name);
  return found == commands.end() ? nullptr : *found;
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

std::string join_words(std::string_view first, std::string_view second) {
  return std::string(first).append(first.empty() || second.empty() ? "" : " ").append(second);
}

}  // namespace bark
