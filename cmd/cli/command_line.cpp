#include "cli/command_line.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/suggest.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

constexpr std::array kcat_modes{
    OptionHint{"-P", "to produce, use 'bark produce TOPIC'"},
    OptionHint{"-C", "to consume, use 'bark consume TOPIC'"},
    OptionHint{"-G", "to consume in a group, use 'bark consume TOPIC -g GROUP'"},
    OptionHint{"-L", "to list topics, use 'bark inspect'"},
    OptionHint{"-Q", "to find offsets, use 'bark topic offsets TOPIC --at POS'"},
    OptionHint{"-t", "the topic follows the command, as in 'bark consume TOPIC'"}};
constexpr Command no_command{.hints = kcat_modes};

std::string see_help(std::string_view name) {
  return format("; see '{} --help'", invocation(name));
}

bool any_command_has(std::string_view spelling) {
  return std::ranges::any_of(all_commands(), [&](const Command* command) {
    return command->find_option(spelling) != nullptr;
  });
}

// Another command's option is not a misspelling, so --to must not suggest --tombstones. Only its
// singular or plural is suggested.
std::string suggest_long_option(const Command& command, const std::string& typed) {
  const bool is_misspelt = !any_command_has(typed);
  std::vector<std::string> candidates;
  for (const Option* option : command.options()) {
    for (const std::string_view other : option->spellings()) {
      const bool may_be_meant =
          is_misspelt || other == typed + "s" || typed == format("{}s", other);
      if (may_be_meant && other.starts_with("--")) candidates.emplace_back(other);
    }
  }
  return typed.size() > 3 ? did_you_mean(typed, candidates) : "";
}

const OptionHint* find_hint(const Command& command, std::string_view spelling) {
  for (const auto hints : {command.hints, command.shared_hints}) {
    for (const OptionHint& candidate : hints) {
      if (std::ranges::count(split(candidate.spellings, ' '), spelling) > 0) return &candidate;
    }
  }
  return nullptr;
}

std::string advice_on_option(const CommandLine& line, std::string_view spelling,
                             std::string_view word) {
  const Command& command = line.command();
  // The word may be a long option typed with one dash, so that is tried before its first letter.
  const std::string whole =
      spelling.starts_with("--") ? std::string(spelling) : format("-{}", word);
  if (command.find_option(whole) != nullptr) return format("; did you mean {}?", quote(whole));
  for (const std::string_view typed : {std::string_view(whole), spelling}) {
    if (const OptionHint* found = find_hint(command, typed)) return format("; {}", found->advice);
  }
  if (command.run == nullptr && spelling.starts_with("--")) {
    const std::string name = format("{} {}", line.name(), spelling.substr(2));
    if (find_command(name) != nullptr) return format("; did you mean '{}'?", invocation(name));
  }
  if (command.run == nullptr && any_command_has(spelling)) {
    return "; a command's own options go after its name";
  }
  const std::string suggestion = suggest_long_option(command, whole);
  return suggestion.empty() ? see_help(line.name()) : suggestion;
}

std::string advice_on_command(const std::string& prefix, std::string_view word) {
  const std::vector<std::string> candidates = command_words_after(prefix);
  for (const std::string& first : candidates) {
    const std::string name = format("{} {}", first, word);
    if (prefix.empty() && find_command(name) != nullptr)
      return format("; did you mean '{}'?", name);
  }
  const std::string suggestion = did_you_mean(word, candidates);
  return suggestion.empty() ? see_help(prefix) : suggestion;
}

}  // namespace

CommandLine::CommandLine(std::string_view program) : command_(&no_command) {
  constexpr std::string_view prefix = "bark-";
  const std::string_view file = program.substr(program.rfind('/') + 1);
  // A copy under another name, such as bark-0.1, is still plain bark.
  if (file.starts_with(prefix) && find_command(file.substr(prefix.size())) != nullptr) {
    extend_name(file.substr(prefix.size()));
  }
}

void CommandLine::add(std::string_view word) {
  const bool is_value = std::exchange(awaiting_, nullptr) != nullptr;
  const bool is_option = !is_value && !options_ended_ && word.size() > 1 && word[0] == '-';
  if (!is_value && !is_option && command_->run == nullptr) return extend_name(word);
  if (is_option && !command_->number_option.empty() &&
      word.find_first_not_of("0123456789", 1) == std::string_view::npos &&
      command_->find_option(word) == nullptr) {
    return add(format("{}={}", command_->number_option, word.substr(1)));
  }
  if (is_option && word == "--") {
    options_ended_ = true;
  } else if (is_option) {
    find_options(word);
  }
  words_.emplace_back(word);
}

void CommandLine::extend_name(std::string_view word) {
  const std::string longer = name_.empty() ? std::string(word) : format("{} {}", name_, word);
  if (const Command* found = find_command(longer)) {
    command_ = found;
  } else if (word.empty() || command_words_after(longer).empty()) {
    fail(ErrorKind::usage, "unknown command {}{}", quote(longer), advice_on_command(name_, word));
  }
  name_ = longer;
}

// A word has one long option, or short ones up to the first that takes a value.
void CommandLine::find_options(std::string_view word) {
  const bool is_long = word[1] == '-';
  std::vector<const Option*> found;
  std::size_t end = 1;
  while (end < word.size() && (found.empty() || !found.back()->takes_value())) {
    if (is_long && !found.empty()) fail(ErrorKind::usage, "--{} takes no value", found[0]->name);
    end = is_long ? std::min(word.find('='), word.size()) : end + 1;
    found.push_back(&find_option(
        is_long ? std::string(word.substr(0, end)) : std::string{'-', word[end - 1]}, word));
  }
  if (found.back()->takes_value() && end == word.size()) awaiting_ = found.back();
  for (const Option* option : found) {
    if (std::ranges::count(options_, option) == 0) options_.push_back(option);
  }
}

const Option& CommandLine::find_option(std::string_view spelling, std::string_view word) const {
  if (const Option* option = command_->find_option(spelling)) return *option;
  const bool is_joined = !word.starts_with("--") && word != spelling;
  fail(ErrorKind::usage, "unknown option {}{}{}", quote(spelling),
       is_joined ? " in " + quote(word) : "", advice_on_option(*this, spelling, word));
}

}  // namespace bark
