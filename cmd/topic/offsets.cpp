#include "options/reading.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

constexpr std::array topic_offsets_options{
    Option{.name = "at",
           .value = "POS",
           .help = "The offsets at POS, in place of the end. At a time, each is that of the first "
                   "record at or after it.",
           .words = "beginning end today yesterday"}};
constexpr std::array topic_offsets_groups{OptionGroup{"Options", topic_offsets_options}};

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
        "Prints the end of each partition, as in 0=15,1=22. --from and --to take that form, so a "
        "script can note where it is and come back.",
    .operands = {.least = 1, .most = 1, .first = Completes::topic},
    .groups = topic_offsets_groups,
    .run = run_topic_offsets};

}  // namespace bark
