#include "group/offsets/pending.hpp"
#include "options/maintenance.hpp"
#include "text/display.hpp"
#include "topic/reconfigure.hpp"

namespace bark {
namespace {

constexpr std::array topic_schema_options{
    Option("--version N", "Show this version instead of the newest."),
    Option("--force", "Register the schema even if stored records do not match it.")};

void run_topic_schema(const Arguments& arguments, CommandContext& context) {
  const std::vector<std::string>& operands = arguments.operands();
  const auto version = arguments.integer("version", 1, std::numeric_limits<int>::max());
  if (operands.size() == 2) {
    if (version)
      fail(ErrorKind::usage, "--version shows a schema; a FILE is always the next version");
    return register_schema(context.log_directory(), operands[0], read_schema_file(operands[1]),
                           arguments.has("force") ? StoredRecords::ignore : StoredRecords::check,
                           [](const Topic& topic) {
                             finish_pending_work(topic.directory(), topic.id(), IfRunning::wait);
                           });
  }
  warn_of_no_effect(arguments, {"force"}, " without a FILE to register", context);
  const Topic topic = Topic::open(context.log_directory(), operands[0]);
  if (topic.schema_version() == 0) {
    fail(ErrorKind::not_found, "topic {} has no schema; 'bark topic schema {} FILE' registers one",
         quote(topic.name()), topic.name());
  }
  const std::string text =
      topic.schema_text(static_cast<int>(version.value_or(topic.schema_version())));
  context.out().write(context.terminal().is_present() ? json_for_terminal(text) : text);
}

}  // namespace

extern constexpr Command topic_schema_command{
    .name = "topic schema",
    .usage = "TOPIC [--version N]\nTOPIC FILE [--force]",
    .summary = "show or register a topic's JSON Schema",
    .description =
        "Prints the topic's schema, or registers FILE ('-' for stdin) as its next version. From "
        "then on, every value that is stored in the topic must match it. Tombstones are exempt.\n"
        "A schema is refused if it has a keyword that bark does not check, or if a stored record "
        "does not match it.",
    .examples = R"(
# Register a schema, and print it.
bark topic schema orders order.schema.json
bark topic schema orders)",
    .operands = {.min = 1, .max = 2, .first = Completes::topic, .rest = Completes::file},
    .groups = {OptionGroup{"Options", topic_schema_options}},
    .run = run_topic_schema};

}  // namespace bark
