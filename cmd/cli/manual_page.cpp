#include "cli/manual_page.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "cli/terminal.hpp"

namespace bark {
namespace {

constexpr std::string_view begin_marker = ".\\\" begin generated ";
constexpr std::string_view end_marker = ".\\\" end generated\n";

// Roff would turn quotes and dashes into typographic ones, which break a pasted command.
std::string roff_escaped(std::string_view text) {
  constexpr std::string_view special = "\\-'`^~\"";
  constexpr std::array escapes{"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti", "\\(dq"};
  std::string escaped;
  for (const char byte : text) {
    const std::size_t found = special.find(byte);
    escaped += found == std::string_view::npos ? std::string{byte} : escapes.at(found);
  }
  return escaped;
}

std::string roff_text(std::string_view paragraphs) {
  constexpr std::size_t width = 76;
  std::string roff;
  for (const std::string_view paragraph : split(paragraphs, '\n')) {
    if (!roff.empty()) roff += ".PP\n";
    for (const std::string& line : wrap_words(roff_escaped(paragraph), width)) {
      roff += format("{}{}\n", line.starts_with('.') ? "\\&" : "", line);
    }
  }
  return roff;
}

std::string roff_head(const Command& command) {
  // Hyphenation would break the names of options, and justification looks bad without it.
  std::string roff = ".nh\n.ad l\n.SH NAME\n";
  // The summary stays on one line, because whatis(1) reads it.
  roff += format("{} \\- {}\n", command.page_name(), roff_escaped(command.summary));
  roff += ".SH SYNOPSIS\n";
  for (const std::string_view form : split(command.usage, '\n')) {
    roff += format(".PP\n.B {}\n", invocation(command.name));
    if (!form.empty()) roff += roff_text(form);
  }
  roff.erase(roff.find(".PP\n"), 4);
  return roff + ".SH DESCRIPTION\n" + roff_text(command.description);
}

std::string roff_options(const OptionGroup& group) {
  std::string roff;
  for (const Option& option : group.options) {
    std::string term;
    for (const std::string_view spelling : option.spellings()) {
      term += format("{}\\fB{}\\fR", term.empty() ? "" : ", ", roff_escaped(spelling));
    }
    if (option.takes_value()) term += format(" \\fI{}\\fR", roff_escaped(option.value));
    roff += format(".TP\n{}\n{}", term, roff_text(option.full_help()));
  }
  return roff;
}

std::string roff_options(const Command& command) {
  std::string roff = ".SH OPTIONS\nThe options of every command are in\n.BR bark (1).\n";
  for (const OptionGroup& group : command.groups) {
    if (group.options.empty()) break;
    if (!command.groups[1].options.empty()) roff += format(".SS {}\n", roff_escaped(group.heading));
    roff += roff_options(group);
  }
  return roff;
}

std::string roff_commands() {
  std::string roff;
  for (const Command* command : all_commands()) {
    if (command->visibility == Visibility::hidden) continue;
    roff += format(".TP\n.BR {} (1)\n{}", command->page_name(), roff_text(command->summary));
  }
  return roff;
}

std::string generated_part(std::string_view part, const Command* command) {
  if (part == "head" && command != nullptr) return roff_head(*command);
  if (part == "commands") return roff_commands();
  if (part != "options") fail(ErrorKind::bad_input, "there is no generated part {}", quote(part));
  return command != nullptr ? roff_options(*command) : roff_options(global_options);
}

}  // namespace

std::string new_manual_page(const Command& command, std::string_view date) {
  std::string title = command.page_name();
  std::ranges::transform(title, title.begin(), [](char letter) { return std::toupper(letter); });
  return format(R"(.TH {0} 1 {1} Bark "Bark Manual"
{2}head
{3}{2}options
{3}.SH EXIT STATUS
WRITE ME
.SH EXAMPLES
WRITE ME
.SH SEE ALSO
.BR bark (1)
)",
                title, date, begin_marker, end_marker);
}

std::string refresh_manual_page(std::string_view page, const Command* command) {
  std::string fresh;
  for (std::size_t begin = 0; (begin = page.find(begin_marker)) != std::string_view::npos;) {
    const std::size_t name = begin + begin_marker.size();
    const std::size_t end = page.find(end_marker, name);
    if (end == std::string_view::npos) fail(ErrorKind::bad_input, "a generated part has no end");
    const std::size_t name_end = page.find('\n', name);
    fresh += page.substr(0, name_end + 1);
    fresh += generated_part(page.substr(name, name_end - name), command);
    page.remove_prefix(end);
  }
  return fresh.append(page);
}

}  // namespace bark
