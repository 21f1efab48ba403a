#include "options/maintenance.hpp"
#include "topic/reconfigure.hpp"

namespace bark {
namespace {

constexpr std::array topic_config_hints{
    OptionHint{"-c --add-config", "leave it out, as in 'bark topic config orders retention.ms=7d'"},
    OptionHint{"--delete-config", "NAME= restores a default"}};
constexpr std::array topic_config_columns{Column{"SETTING", "name"}, Column{"VALUE", ""},
                                          Column{"", "value"}, Column{"SOURCE", "source"}};

void show_settings(const Settings& settings, Form form, CommandContext& context) {
  Table table(context, form, topic_config_columns);
  for (const SettingSpec& spec : setting_specs()) {
    table.add({spec.name, settings.spelled_out(spec.name),
               Cell::unless_empty(settings.get(spec.name)),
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
        "Shows every setting, or atomically changes the given ones. NAME= restores the default. "
        "Running producers pick up a change by themselves; 'bark cleanup' applies new limits to "
        "stored records.",
    .examples = R"(
bark topic config orders
# Compress new batches, and restore the default segment size.
bark topic config orders compression.type=zstd segment.bytes=)",
    .operands = {1, any_number, Completes::topic, Completes::setting},
    .groups = {json_group},
    .hints = topic_config_hints,
    .run = run_topic_config};

}  // namespace bark
