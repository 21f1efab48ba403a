#include "cli/help_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

constexpr std::size_t max_help_width = 100;
constexpr std::size_t min_help_width = 60;
constexpr std::size_t option_column = 30;
constexpr std::size_t command_column = 19;

// These commands are listed first, in the order in which a newcomer needs them.
constexpr std::array<std::string_view, 6> main_commands{"produce", "tail",    "replay",
                                                        "consume", "inspect", "compact"};

class HelpPage {
 public:
  explicit HelpPage(const Terminal& terminal)
      : terminal_(terminal), width_(std::clamp(terminal.width(), min_help_width, max_help_width)) {}

  void heading(std::string_view title) {
    if (!text_.empty()) text_ += '\n';
    text_ += terminal_.styled(Style::bold, format("{}:", title)) + '\n';
  }

  void paragraphs(std::string_view words) {
    for (const std::string_view paragraph : split(words, '\n')) {
      if (!text_.empty()) text_ += '\n';
      wrap(paragraph, 0);
    }
  }

  void line(std::string_view words) { text_ += format("  {}\n", words); }

  void entry(std::string_view term, std::string_view words, std::size_t column) {
    text_ += "  " + terminal_.styled(Style::cyan, term);
    const std::size_t used = term.size() + 2;
    text_ += used + 2 <= column ? std::string(column - used, ' ') : '\n' + std::string(column, ' ');
    wrap(words, column);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void wrap(std::string_view words, std::size_t margin) {
    const std::vector<std::string> lines = wrap_words(words, width_ - margin - 1);
    for (const std::string& line : lines) {
      text_.append(&line == lines.data() ? 0 : margin, ' ').append(line).append("\n");
    }
  }

  const Terminal& terminal_;
  std::size_t width_;
  std::string text_;
};

void list_options(HelpPage& page, const OptionGroup& group) {
  if (!group.options.empty()) page.heading(group.heading);
  for (const Option& option : group.options) {
    const std::string_view indent = option.synopsis.starts_with("--") ? "    " : "";
    page.entry(format("{}{}", indent, option.synopsis), option.full_help(), option_column);
  }
}

void describe_command(HelpPage& page, const Command& command) {
  page.heading("Usage");
  for (const std::string_view form : split(command.usage, '\n')) {
    page.line(join_words(invocation(command.name), form));
  }
  page.paragraphs(command.description);
  for (const OptionGroup& group : command.groups) list_options(page, group);
  list_options(page, global_options);
  page.paragraphs(format("For more, see 'man {}'.", command.page_name()));
  if (!command.examples.empty()) page.heading("Examples");
  for (const std::string_view line : split(command.examples, '\n')) {
    if (!line.empty()) page.line(line);
  }
}

void list_commands(HelpPage& page, const std::string& prefix) {
  if (prefix.empty()) page.paragraphs("Bark is Kafka's log as Unix commands, with no broker.");
  page.heading("Usage");
  page.line(invocation(prefix) + " COMMAND [ARGUMENT...]");
  if (prefix.empty()) {
    page.heading("Main commands");
    for (const std::string_view name : main_commands) {
      page.entry(name, find_command(name)->summary, command_column);
    }
  }
  page.heading(prefix.empty() ? "Other commands" : "Commands");
  for (const Command* command : all_commands()) {
    if (command->visibility == Visibility::listed && command->name.starts_with(prefix) &&
        std::ranges::find(main_commands, command->name) == main_commands.end()) {
      page.entry(command->name, command->summary, command_column);
    }
  }
  list_options(page, global_options);
  page.paragraphs("For more, see 'bark help COMMAND' and 'man bark'.");
}

}  // namespace

std::string help_text(const CommandLine& line, const Terminal& terminal) {
  HelpPage page(terminal);
  if (line.command().run != nullptr) {
    describe_command(page, line.command());
  } else {
    list_commands(page, line.name());
  }
  return page.text();
}

}  // namespace bark
