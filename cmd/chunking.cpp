#include "chunking.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "base/units.hpp"
#include "kafka/cluster_sink.hpp"
#include "stream/directory_sink.hpp"

namespace bark {

std::optional<ChunkCommand> chunk_command_of(const Arguments& arguments) {
  if (arguments.child().empty()) return std::nullopt;
  ChunkCommand command = ChunkCommand::of_program(arguments.child());
  command.each = arguments.has("each");
  return command;
}

ChunkOptions chunk_options_of(const Arguments& arguments, Context& context,
                              const Selection& sources) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  arguments.refuse_with("each", {"chunk", "chunk-wait"});
  if (const std::optional<std::string> topic = arguments.value("dead-letter")) {
    check_name("topic", *topic);
    if (sources.covers(*topic)) {
      fail(Fault::usage, "--dead-letter must name a topic that is not being read, unlike {}",
           quote(*topic));
    }
  }
  ChunkOptions options{.output = &context.out()};
  options.records =
      arguments.integer("chunk", 1, most).value_or(arguments.has("each") ? 1 : options.records);
  options.wait = arguments.parsed("chunk-wait", parse_duration).value_or(options.wait);
  options.retries = arguments.integer("retries", 0, most).value_or(options.retries);
  return options;
}

std::unique_ptr<Sink> open_dead_letters(const Arguments& arguments, Context& context) {
  const std::optional<std::string> topic = arguments.value("dead-letter");
  if (!topic) return nullptr;
  if (const auto cluster = cluster_of(arguments, context)) {
    return open_cluster_sink(*cluster, *topic, {});
  }
  return open_directory_sink(context.log_directory(), *topic, {});
}

}  // namespace bark
