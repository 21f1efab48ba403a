#include "cli/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

namespace bark {
namespace {

// CLI11 lets `--name=` swallow the next word, and its newer versions turn the value [[11]] into
// [1]. A NUL at the end of the word prevents both, and no word of argv can have one of its own.
void guard(std::string& word) {
  if (word.ends_with('=') || word.ends_with(']')) word += '\0';
}

std::vector<std::string> without_guards(std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word.ends_with('\0')) word.pop_back();
  }
  return words;
}

std::vector<std::string> items_of(Option::List list) {
  return list.empty() ? std::vector<std::string>{} : CLI::detail::split(std::string(list), ' ');
}

CLI::Option* declare_option(CLI::App& app, const Option& option) {
  const std::string names(option.synopsis.substr(0, option.synopsis.size() - option.value.size()));
  if (!option.takes_value()) return app.add_flag(names)->take_all();
  // With extra arguments, `-v a TOPIC` would swallow the topic, and `-v [a,b]` be two values.
  return app.add_option(names)->allow_extra_args(false)->take_all();
}

void declare_relations(CLI::App& app, const Option& option, CLI::Option& declared) {
  for (const std::string& name : items_of(option.excluded)) {
    if (CLI::Option* other = app.get_option_no_throw(name)) declared.excludes(other);
  }
  // CLI11 has no "needs one of", so it is told of an alternative that was given, or else the first.
  const std::vector<std::string> alternatives = items_of(option.needed);
  for (const std::string& name : alternatives) {
    if (CLI::Option* other = app.get_option_no_throw(name)) {
      declared.needs(other);
      return;
    }
  }
  if (!alternatives.empty()) declared.needs(app.add_flag(alternatives.front()));
}

// CLI11 says "--a requires --b", or "--a excludes --b" with the two in either order.
std::string reword_conflict(const CLI::ParseError& error, std::span<const Option* const> options) {
  std::vector<std::string> words = items_of(error.what());
  const Option& first = **std::ranges::find(options, words.front().substr(2), &Option::name);
  if (words.at(1) == "requires") {
    return words.front() + " needs " + CLI::detail::join(items_of(first.needed), " or ");
  }
  if (std::ranges::count(items_of(first.excluded), words.back()) == 0) std::ranges::reverse(words);
  return words.front() + " cannot be used with " + words.back();
}

}  // namespace

ParsedWords parse_words(std::vector<std::string> words, std::span<const Option* const> options) {
  // Operands are left over as extras, since a declared positional `[ab]` would lose its brackets.
  CLI::App app;
  app.allow_extras()->set_help_flag();
  std::vector<CLI::Option*> declared;
  declared.reserve(options.size());
  for (const Option* option : options) declared.push_back(declare_option(app, *option));
  for (std::size_t i = 0; i < options.size(); ++i)
    declare_relations(app, *options[i], *declared[i]);

  ParsedWords parsed;
  std::ranges::for_each(words, guard);
  std::ranges::reverse(words);  // CLI11 reads from the back
  try {
    app.parse(std::move(words));
  } catch (const CLI::RequiresError& error) {
    parsed.conflict = reword_conflict(error, options);
  } catch (const CLI::ExcludesError& error) {
    parsed.conflict = reword_conflict(error, options);
  }
  for (std::size_t i = 0; i < options.size(); ++i) {
    parsed.values[options[i]->name] = without_guards(declared[i]->results());
  }
  parsed.operands = without_guards(app.remaining());
  return parsed;
}

}  // namespace bark
