#include <unistd.h>

#include "base/units.hpp"
#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "cli/command_line.hpp"
#include "codec/compression.hpp"
#include "group/offsets/group.hpp"
#include "stream/directory_source.hpp"
#include "topic/settings.hpp"

namespace bark {
namespace {

std::vector<std::string> values_of_setting(SettingKind kind) {
  if (kind == SettingKind::codec) return {codec_names.begin(), codec_names.end()};
  if (kind == SettingKind::policy) return {"compact", "compact,delete", "delete"};
  if (kind == SettingKind::timestamp_type) return {"CreateTime", "LogAppendTime"};
  return {};
}

// Each "NAME=", or once `typed` has got that far, each "NAME=VALUE".
std::vector<std::string> setting_assignments(std::string_view typed) {
  std::vector<std::string> assignments;
  for (const SettingSpec& spec : setting_specs()) {
    const std::string start = format("{}=", spec.name);
    if (!typed.starts_with(start)) {
      assignments.push_back(start);
      continue;
    }
    for (const std::string& value : values_of_setting(spec.kind))
      assignments.push_back(start + value);
  }
  return assignments;
}

std::vector<std::string> known_names(Completes kind, std::string_view typed,
                                     CommandContext& context) {
  switch (kind) {
    case Completes::codec:
      return values_of_setting(SettingKind::codec);
    case Completes::setting:
      return setting_assignments(typed);
    case Completes::topic:
      return open_directory_source(context.log_directory(), ReadLevel::written)->topic_names();
    case Completes::group:
      return Group::names_in(context.log_directory());
    default:
      return {};
  }
}

// The shells hand words over as typed, and a directory is often "$HOME/log".
std::string expanded(const std::string& word) {
  if (!word.starts_with('$')) return word;
  const std::size_t end = std::min(word.find('/'), word.size());
  std::string name = word.substr(1, end - 1);
  std::erase_if(name, [](char letter) { return letter == '{' || letter == '}'; });
  const std::string_view value = environment_variable(name.c_str());
  return value.empty() ? word : std::string(value) + word.substr(end);
}

// Works out what may stand in the word under the cursor.
class Completer {
 public:
  Completer(std::span<const std::string> words, CommandContext& context)
      : context_(context), line_(words.front()), typed_(words.back()) {
    for (const std::string& word : words.subspan(1, words.size() - 2)) add(expanded(word));
  }

  std::string answer() && {
    const bool takes_options = line_.awaiting_value() == nullptr && !line_.options_ended();
    const std::size_t equals = typed_.find('=');
    if (takes_options && typed_.starts_with("--") && equals != std::string::npos) {
      add(typed_.substr(0, equals));
      stem_ = typed_.substr(0, equals + 1);
      if (line_.awaiting_value() != nullptr) offer_value();
    } else if (takes_options && typed_.starts_with('-')) {
      offer_options();
    } else if (line_.awaiting_value() != nullptr) {
      offer_value();
    } else if (line_.command().run == nullptr) {
      offer_commands(line_.name());
    } else {
      offer_operand();
    }
    return std::move(answer_);
  }

 private:
  void add(std::string_view word) {
    try {
      line_.add(word);
    } catch (const Error&) {
      // The user may yet mend that word, and meanwhile wants help with this one.
    }
  }

  void offer(std::string_view word, std::string_view description = "") {
    const std::string whole = stem_ + std::string(word);
    if (!whole.starts_with(typed_)) return;
    answer_ += description.empty() ? format("{}\n", whole) : format("{}\t{}\n", whole, description);
  }

  void offer_options() {
    for (const Option* option : line_.command().options()) {
      const std::string_view first_sentence = option->help.substr(0, option->help.find(". "));
      for (const std::string& spelling : option->spellings()) offer(spelling, first_sentence);
    }
  }

  void offer_commands(const std::string& prefix) {
    for (const std::string& word : command_words_after(prefix)) {
      const Command* command = find_command(prefix.empty() ? word : format("{} {}", prefix, word));
      offer(word, command != nullptr ? std::string(command->summary) : format("manage {}s", word));
    }
  }

  void offer_value() {
    const Option& option = *line_.awaiting_value();
    add("0");  // any value that every global option takes, so that the line is whole
    if (!option.words.empty()) {
      for (const std::string_view word : split(option.words, ' ')) offer(word);
    }
    offer_kind(option.completes);
  }

  void offer_operand() {
    const Command& command = line_.command();
    const std::size_t count = line_.operands().size();
    if (command.child == Child::accepted && line_.options_ended()) {
      const bool is_name = line_.child().empty() && !typed_.starts_with('.') &&
                           typed_.find('/') == std::string::npos;
      answer_ = is_name ? "programs\n" : "files\n";
    } else if (count < command.operands.most) {
      offer_kind(count == 0 ? command.operands.first : command.operands.rest);
    }
  }

  void offer_kind(Completes kind) {
    // No topic has a slash in its name, and inspect takes a path in a topic's place.
    const bool is_path = kind == Completes::topic && typed_.find('/') != std::string::npos;
    if (kind == Completes::file || is_path) {
      answer_ = "files\n";
    } else if (kind == Completes::directory) {
      answer_ = "directories\n";
    } else if (kind == Completes::command) {
      offer_commands(line_.operands().empty() ? "" : line_.operands().front());
    } else {
      offer_names(kind);
    }
  }

  void offer_names(Completes kind) {
    try {
      Console console(STDERR_FILENO);
      CommandLine line = line_;
      if (const Arguments given(line); given.declares("source") && given.has("source")) {
        line.add("--dir=" + given.value("source").value_or(""));
      }
      CommandContext of_line(Arguments(line), context_.out(), console);
      for (const std::string& name : known_names(kind, typed_.substr(stem_.size()), of_line))
        offer(name);
    } catch (const Error&) {
      // A directory that cannot be read has no names to offer, and the command will say why.
    }
  }

  CommandContext& context_;
  CommandLine line_;
  std::string typed_;
  std::string stem_;  // "--name=", if the word starts so
  std::string answer_ = "words\n";
};

void run_complete(const Arguments& arguments, CommandContext& context) {
  context.out().write(Completer(arguments.operands(), context).answer());
}

}  // namespace

extern constexpr Command complete_command{
    .name = "__complete",
    .usage = "-- PROGRAM [WORD...] PREFIX",
    .summary = "tell a shell how to complete a word",
    .description =
        "Takes a command line up to the cursor. The first line of the answer is 'files', "
        "'directories', 'programs' or 'words'. After 'words', each line is a word that starts with "
        "PREFIX, and may go on with a tab and a description.",
    .operands = {.least = 2, .most = any_number},
    .visibility = Visibility::hidden,
    .run = run_complete,
};

}  // namespace bark
