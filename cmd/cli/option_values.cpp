#include "cli/option_values.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

namespace bark {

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
  parser.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  for (const auto& [option, parsed] : declared) option->values = parsed->results();
}

}  // namespace bark
