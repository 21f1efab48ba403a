#include "options/maintenance.hpp"
#include "topic/reconfigure.hpp"

namespace bark {
namespace {

constexpr std::array topic_config_options{json_option};
constexpr std::array topic_config_groups{OptionGroup{"Options", topic_config_options}};
constexpr std::array topic_config_habits{
    Habit{"-c", "leave it out, as in 'bark topic config orders retention.ms=7d'"},
    Habit{"--add-config", "leave it out, as in 'bark topic config orders retention.ms=7d'"},
    Habit{"--delete-config", "NAME= restores a default"}};
constexpr std::array topic_config_columns{Column{"SETTING", "name"}, Column{"VALUE", ""},
                                          Column{"", "value"}, Column{"SOURCE", "source"}};

void show_settings(const Settings& settings, Form form, CommandContext& context) {
  Table table(context, form, topic_config_columns);
  for (const SettingSpec& spec : setting_specs()) {
    const std::string_view stored = settings.get(spec.name);
    table.add({spec.name, settings.spelled_out(spec.name), stored.empty() ? Cell() : Cell(stored),
               settings.values().contains(spec.name) ? "topic" : "default"});
  }
  table.finish();
}

void run_topic_config(const Arguments& arguments, CommandContext& context) {
  const std::string& name = arguments.operands()[0];
  const auto assignments = std::span(arguments.operands()).subspan(1);
  const LogDirectory directory = context.log_directory();
  const Topic topic = assignments.empty() ? Topic::open(directory, name)
                                          : configure_topic(directory, name, assignments);
  warn_of_missing_unit(topic.settings(), context);
  if (assignments.empty() || arguments.has("json")) {
    show_settings(topic.settings(), form_of(arguments), context);
  }
}

}  // namespace

extern constexpr Command topic_config_command{
    .name = "topic config",
    .usage = "TOPIC [NAME=VALUE]...",
    .summary = "show or change a topic's settings",
    .description =
        "Shows every setting, or changes those that are given: all of them or none. NAME= restores "
        "the default. Running producers take a change up by themselves; 'bark cleanup' applies new "
        "limits to what is stored.",
    .operands = {.least = 1,
                 .most = any_number,
                 .first = Completes::topic,
                 .rest = Completes::setting},
    .groups = topic_config_groups,
    .habits = topic_config_habits,
    .run = run_topic_config};

}  // namespace bark
