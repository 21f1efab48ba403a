#include "cli/option_values.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

namespace bark {
namespace {

// CLI11 rewrites some values by how they start: version 2.5 turns [[11]] into [1]. So each value
// passes through it behind one letter.
std::vector<std::string> with_guarded_values(std::vector<std::string> words,
                                             const std::vector<OptionValues>& options) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool takes_value = std::ranges::any_of(options, [&](const OptionValues& option) {
      return option.takes_value && std::ranges::count(option.spellings, *word) > 0;
    });
    if (takes_value) (++word)->insert(0, 1, 'v');
  }
  return words;
}

}  // namespace

void read_option_values(const std::vector<std::string>& words, std::vector<OptionValues>& options) {
  if (words.empty()) return;
  CLI::App parser;
  parser.set_help_flag();
  std::vector<std::pair<OptionValues*, const CLI::Option*>> declared;
  for (OptionValues& option : options) {
    // Declaring costs time that grows with the square of the count, so skip what cannot match.
    if (std::ranges::find_first_of(words, option.spellings) == words.end()) continue;
    const std::string names = CLI::detail::join(option.spellings);
    CLI::Option* added = option.takes_value ? parser.add_option(names)->allow_extra_args(false)
                                            : parser.add_flag(names);
    declared.emplace_back(&option, added->take_all());
  }
  std::vector<std::string> guarded = with_guarded_values(words, options);
  std::ranges::reverse(guarded);
  parser.parse(std::move(guarded));
  for (const auto& [option, parsed] : declared) {
    option->values = parsed->results();
    if (!option->takes_value) continue;
    for (std::string& value : option->values) value.erase(0, 1);
  }
}

}  // namespace bark
