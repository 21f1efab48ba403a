#include "cli/arguments.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/quote.hpp"
#include "base/units.hpp"
#include "cli/command_line.hpp"

namespace bark {
namespace {

void check_operand_count(const Command& command, const std::vector<std::string>& operands) {
  const Operands& wanted = command.operands;
  if (operands.size() >= wanted.min && operands.size() <= wanted.max) return;
  const std::vector<std::string_view> forms = split(command.usage, '\n');
  const std::string name = invocation(command.name);
  const std::string usage = "usage: " + join_words(name, forms.front());
  if (operands.size() < wanted.min) fail(ErrorKind::usage, "missing argument; {}", usage);
  // If there are several forms, the first may not be the one that the user meant.
  const std::string limit = format("'{0}' takes at most {1}; see '{0} --help'", name,
                                   format_count(static_cast<std::int64_t>(wanted.max), "argument"));
  fail(ErrorKind::usage, "unexpected argument {}; {}", quote(operands[wanted.max]),
       forms.size() == 1 ? usage : limit);
}

}  // namespace

Arguments::Arguments(const CommandLine& line)
    : command_(&line.command()), declared_(command_->options()) {
  if (const Option* option = line.awaiting_value()) {
    const std::string& word = line.words().back();
    fail(ErrorKind::usage, "{0} needs a value, as in '{0} {1}'",
         word.starts_with("--") ? word : std::string{'-', word.back()}, option->value);
  }
  parsed_ = parse_words(line.words(), line.options());
  if (!line.options_ended()) return;
  std::vector<std::string>& words = parsed_.operands;
  const auto rest = words.erase(std::ranges::find(words, "--"));
  if (command_->child == Child::refused) return;
  child_.assign(rest, words.end());
  words.erase(rest, words.end());
  if (child_.empty()) fail(ErrorKind::usage, "'--' must be followed by the command to run");
}

void Arguments::check() const {
  check_operand_count(*command_, operands());
  if (!parsed_.conflict.empty()) throw Error(ErrorKind::usage, parsed_.conflict);
}

const std::vector<std::string>& Arguments::values(std::string_view name) const {
  static const std::vector<std::string> none;
  if (const auto found = parsed_.values.find(name); found != parsed_.values.end()) {
    return found->second;
  }
  if (std::ranges::find(declared_, name, &Option::name) != declared_.end()) return none;
  throw std::logic_error(format("'{}' does not declare the option --{}", command_->name, name));
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  return has(name) ? std::optional(values(name).back()) : std::nullopt;
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t min,
                                               std::int64_t max) const {
  return parsed(name, [&](std::string_view text) { return parse_integer(text, min, max); });
}

}  // namespace bark
