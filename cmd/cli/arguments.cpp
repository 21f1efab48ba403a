#include "cli/arguments.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/quote.hpp"
#include "base/units.hpp"
#include "cli/command_line.hpp"

namespace bark {

Arguments::Arguments(const CommandLine& line)
    : command_(&line.command()), operands_(line.operands()), child_(line.child()) {
  if (const Option* option = line.awaiting_value()) {
    fail(ErrorKind::usage, "{0} needs a value, as in '{0} {1}'", line.option_words().back(),
         option->value);
  }
  if (command_->child == Child::accepted && line.options_ended() && child_.empty()) {
    fail(ErrorKind::usage, "'--' must be followed by the command to run");
  }
  for (const Option* option : command_->options()) {
    options_.push_back({option->name, option->spellings(), option->takes_value()});
  }
  read_option_values(line.option_words(), options_);
}

bool Arguments::declares(std::string_view name) const {
  return std::ranges::find(options_, name, &OptionValues::name) != options_.end();
}

const std::vector<std::string>& Arguments::values(std::string_view name) const {
  const auto found = std::ranges::find(options_, name, &OptionValues::name);
  if (found == options_.end()) {
    throw std::logic_error(format("'{}' does not declare the option --{}", command_->name, name));
  }
  return found->values;
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  return values(name).back();
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t least,
                                               std::int64_t most) const {
  return parsed(name, [&](std::string_view text) { return parse_integer(text, least, most); });
}

void Arguments::refuse_with(std::string_view name,
                            std::initializer_list<std::string_view> others) const {
  for (const std::string_view other : others) {
    const bool has_other = has(other);
    if (has(name) && has_other)
      fail(ErrorKind::usage, "--{} cannot be used with --{}", name, other);
  }
}

void Arguments::require_with(std::string_view name,
                             std::initializer_list<std::string_view> others) const {
  bool has_other = false;
  std::string listed;
  for (const std::string_view other : others) {
    has_other = has(other) || has_other;
    listed += format("{}--{}", listed.empty() ? "" : " or ", other);
  }
  if (has(name) && !has_other) fail(ErrorKind::usage, "--{} needs {}", name, listed);
}

void Arguments::check_operands() const {
  const Operands& wanted = command_->operands;
  if (operands_.size() >= wanted.least && operands_.size() <= wanted.most) return;
  const std::vector<std::string_view> forms = split(command_->usage, '\n');
  const std::string name = invocation(command_->name);
  const std::string usage = name + (forms.front().empty() ? "" : format(" {}", forms.front()));
  if (operands_.size() < wanted.least) fail(ErrorKind::usage, "missing argument; usage: {}", usage);
  // Of several forms, the first may not be the one that was meant.
  fail(ErrorKind::usage, "unexpected argument {}; {}", quote(operands_[wanted.most]),
       forms.size() == 1
           ? "usage: " + usage
           : format("'{0}' takes at most {1}; see '{0} --help'", name,
                    format_count(static_cast<std::int64_t>(wanted.most), "argument")));
}

}  // namespace bark
