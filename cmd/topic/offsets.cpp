#include "options/position.hpp"
#include "stream/directory_source.hpp"
#include "stream/selection.hpp"

namespace bark {
namespace {

constexpr std::array topic_offsets_options{
    Option("--at POS",
           "Print the offsets at POS instead of the end. With a time, each is the offset of the "
           "first record at or after it.")
        .offers("beginning end today yesterday")};

void run_topic_offsets(const Arguments& arguments, CommandContext& context) {
  const Position at = position_of(arguments, "at").value_or(Position(Position::End{}));
  check_name("topic", arguments.operands()[0]);
  const auto source = open_directory_source(context.log_directory(), ReadLevel::durable);
  const auto names = Selection{arguments.operands()}.partitions_in(*source, IfMissing::fail);
  at.check_against(names, names);
  std::string list;
  for (const PartitionName& name : names) {
    const std::unique_ptr<PartitionLog> log = source->open(name.topic, name.id);
    if (const std::optional<Offset> offset = at.resolve_within(*log)) {
      list += format("{}{}={}", list.empty() ? "" : ",", name.id, *offset);
    }
  }
  context.out().write(list + "\n");
}

}  // namespace

extern constexpr Command topic_offsets_command{
    .name = "topic offsets",
    .usage = "TOPIC [--at POS]",
    .summary = "print a position as the offset of each partition",
    .description =
        "Prints the end offset of each partition, as in 0=15,1=22. --from and --to accept that "
        "form, so a script can save a position and return to it.",
    .examples = R"(
# Save the end, and later print what was appended since.
bark topic offsets orders >position
bark replay orders --from $(cat position))",
    .operands = one_topic,
    .groups = {OptionGroup{"Options", topic_offsets_options}},
    .run = run_topic_offsets};

}  // namespace bark
