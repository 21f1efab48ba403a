#include "cli/command_line.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/suggest.hpp"

namespace bark {
namespace {

constexpr std::array kcat_modes{
    Habit{"-P", "to produce, use 'bark produce TOPIC'"},
    Habit{"-C", "to consume, use 'bark consume TOPIC'"},
    Habit{"-G", "to consume in a group, use 'bark consume TOPIC -g GROUP'"},
    Habit{"-L", "to list topics, use 'bark inspect'"},
    Habit{"-Q", "to find offsets, use 'bark topic offsets TOPIC --at POS'"},
    Habit{"-t", "the topic follows the command, as in 'bark consume TOPIC'"},
};
constexpr Command no_command{.habits = kcat_modes};

std::string see_help(std::string_view name) {
  return format("; see '{} --help'", invocation(name));
}

bool any_command_has(std::string_view spelling) {
  return std::ranges::any_of(all_commands(), [&](const Command* command) {
    return command->find_option(spelling) != nullptr;
  });
}

// Another command's option is no slip of the fingers, so --to must not lead to --tombstones. Only
// its singular or plural is offered.
std::string near_long_option(const Command& command, const std::string& typed) {
  const bool is_misspelt = !any_command_has(typed);
  std::vector<std::string> candidates;
  for (const Option* option : command.options()) {
    for (std::string& other : option->spellings()) {
      const bool may_be_meant = is_misspelt || other == typed + "s" || typed == other + "s";
      if (may_be_meant && other.starts_with("--")) candidates.push_back(std::move(other));
    }
  }
  return typed.size() > 3 ? did_you_mean(typed, candidates) : "";
}

std::string advice_on_option(const CommandLine& line, std::string_view spelling,
                             std::string_view word) {
  const Command& command = line.command();
  // A long option that was typed with one dash is looked up whole, ahead of its first letter.
  const std::string whole =
      spelling.starts_with("--") ? std::string(spelling) : "-" + std::string(word);
  if (command.find_option(whole) != nullptr) return format("; did you mean {}?", quote(whole));
  for (const std::string_view typed : {std::string_view(whole), spelling}) {
    const auto habit = std::ranges::find(command.habits, typed, &Habit::word);
    if (habit != command.habits.end()) return format("; {}", habit->hint);
  }
  if (command.run == nullptr && spelling.starts_with("--")) {
    const std::string name = format("{} {}", line.name(), spelling.substr(2));
    if (find_command(name) != nullptr) return format("; did you mean '{}'?", invocation(name));
  }
  if (command.run == nullptr && any_command_has(spelling)) {
    return "; a command's own options go after its name";
  }
  const std::string near = near_long_option(command, whole);
  return near.empty() ? see_help(line.name()) : near;
}

std::string advice_on_command(const std::string& prefix, std::string_view word) {
  std::vector<std::string> candidates = command_words_after(prefix);
  if (prefix.empty()) {
    for (const std::string& first : candidates) {
      const std::string name = format("{} {}", first, word);
      if (find_command(name) != nullptr) return format("; did you mean '{}'?", name);
    }
  }
  const std::string near = did_you_mean(word, candidates);
  return near.empty() ? see_help(prefix) : near;
}

}  // namespace

std::string invocation(std::string_view name) {
  return name.empty() ? "bark" : format("bark {}", name);
}

CommandLine::CommandLine(std::string_view program) : command_(&no_command) {
  constexpr std::string_view prefix = "bark-";
  const std::string_view file = program.substr(program.rfind('/') + 1);
  // A copy under another name, such as bark-0.1, is still plain bark.
  if (file.starts_with(prefix) && find_command(file.substr(prefix.size())) != nullptr) {
    add_plain(file.substr(prefix.size()));
  }
}

void CommandLine::add(std::string_view word) {
  if (std::exchange(awaiting_, nullptr) != nullptr) {
    option_words_.emplace_back(word);
  } else if (options_ended_ && command_->child == Child::accepted) {
    child_.emplace_back(word);
  } else if (options_ended_ || word.size() < 2 || word[0] != '-') {
    add_plain(word);
  } else if (word == "--") {
    options_ended_ = true;
  } else if (word[1] == '-') {
    add_long_option(word);
  } else {
    add_short_options(word);
  }
}

void CommandLine::add_plain(std::string_view word) {
  if (command_->run != nullptr) {
    operands_.emplace_back(word);
    return;
  }
  const std::string longer = name_.empty() ? std::string(word) : format("{} {}", name_, word);
  if (const Command* found = find_command(longer)) {
    command_ = found;
  } else if (word.empty() || command_words_after(longer).empty()) {
    fail(ErrorKind::usage, "unknown command {}{}", quote(longer), advice_on_command(name_, word));
  }
  name_ = longer;
}

void CommandLine::add_long_option(std::string_view word) {
  const std::size_t equals = word.find('=');
  const Option& option = add_option(word.substr(0, equals), word);
  if (equals == std::string_view::npos) return;
  if (!option.takes_value()) fail(ErrorKind::usage, "--{} takes no value", option.name);
  add(word.substr(equals + 1));
}

void CommandLine::add_short_options(std::string_view word) {
  const bool is_number = word.find_first_not_of("0123456789", 1) == std::string_view::npos;
  if (is_number && !command_->number_option.empty() && command_->find_option(word) == nullptr) {
    add(format("--{}={}", command_->number_option, word.substr(1)));
    return;
  }
  for (std::size_t at = 1; at < word.size(); ++at) {
    const Option& option = add_option(std::string{'-', word[at]}, word);
    if (option.takes_value() && at + 1 < word.size()) {
      add(word.substr(at + 1));
      return;
    }
  }
}

const Option& CommandLine::add_option(std::string_view spelling, std::string_view word) {
  const Option* option = command_->find_option(spelling);
  if (option == nullptr) {
    const bool in_cluster = !word.starts_with("--") && word != spelling;
    fail(ErrorKind::usage, "unknown option {}{}{}", quote(spelling),
         in_cluster ? " in " + quote(word) : "", advice_on_option(*this, spelling, word));
  }
  option_words_.emplace_back(spelling);
  if (option->takes_value()) awaiting_ = option;
  return *option;
}

}  // namespace bark
