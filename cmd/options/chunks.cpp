#include "options/chunks.hpp"

#include <utility>

#include "append/directory_sink.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "jobs/consume/dead_letter_topic.hpp"
#include "kafka/cluster_sink.hpp"

namespace bark {
namespace {

std::string how_to_move_group(const Arguments& arguments, const std::string& topic) {
  if (arguments.has_if_declared("brokers")) {
    return "'kafka-consumer-groups.sh --reset-offsets' moves the group";
  }
  std::string partitions;
  for (const std::string& list : arguments.values("partition")) partitions += " -p " + list;
  const std::string position = arguments.value("from").value_or("beginning");
  const bool needs_quotes = position.find(' ') != std::string::npos;
  return format("to move the group, run 'bark group reset {} {}{} --to {}'",
                arguments.value("group").value_or(""), topic, partitions,
                needs_quotes ? '"' + position + '"' : position);
}

}  // namespace

std::optional<ChunkCommand> chunk_command_of(const Arguments& arguments) {
  if (arguments.child().empty()) return std::nullopt;
  ChunkCommand command = ChunkCommand::of_program(arguments.child());
  command.each = arguments.has("each");
  return command;
}

ChunkOptions chunk_options_of(const Arguments& arguments, CommandContext& context,
                              const Selection& sources) {
  constexpr std::int64_t max = std::numeric_limits<std::int32_t>::max();
  if (const std::optional<std::string> topic = arguments.value("dead-letter")) {
    check_name("topic", *topic);
    if (sources.covers(*topic)) {
      fail(ErrorKind::usage, "--dead-letter must name a topic that is not being read, unlike {}",
           quote(*topic));
    }
  }
  ChunkOptions options;
  options.records =
      arguments.integer("chunk", 1, max).value_or(arguments.has("each") ? 1 : options.records);
  options.wait = arguments.parsed("chunk-wait", parse_duration).value_or(options.wait);
  if (!arguments.has("follow") && !arguments.has("timeout")) {
    warn_of_no_effect(arguments, {"chunk-wait"}, " without -f or --timeout", context);
  }
  options.retries = arguments.integer("retries", 0, max).value_or(options.retries);
  return options;
}

std::unique_ptr<Sink> open_dead_letters(const Arguments& arguments, CommandContext& context,
                                        const Selection& sources) {
  const std::optional<std::string> topic = arguments.value("dead-letter");
  if (!topic) return nullptr;
  if (const auto cluster = cluster_of(arguments, context)) {
    return open_cluster_sink(*cluster, *topic, {});
  }
  const LogDirectory directory = context.log_directory();
  ensure_dead_letter_topic(directory, *topic, sources);
  return open_directory_sink(directory, *topic, {});
}

std::function<void(const std::string&)> ignored_from_warner(const Arguments& arguments,
                                                            CommandContext& context) {
  const std::optional<Position> from = position_of(arguments, "from");
  // A script repeats `beginning` or `end` on every run, but means it for the first.
  const bool is_reset_policy = !from || std::holds_alternative<Position::End>(from->value()) ||
                               std::holds_alternative<Position::Beginning>(from->value());
  if (is_reset_policy && !context.terminal().is_present()) return {};
  return [&arguments, &context, is_reset_policy, warned = false](const std::string& topic) mutable {
    if (std::exchange(warned, true)) return;
    const std::string message =
        format("group {} has offsets in {}, and --from does not move them; {}",
               quote(arguments.value("group").value_or("")), quote(topic),
               how_to_move_group(arguments, topic));
    is_reset_policy ? context.reporter().note(message) : context.reporter().warn(message);
  };
}

}  // namespace bark
