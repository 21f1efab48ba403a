#include "options/chunks.hpp"

#include <utility>

#include "append/directory_sink.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "jobs/consume/dead_letter_topic.hpp"
#include "kafka/cluster_sink.hpp"
#include "process/child_pool.hpp"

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

constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max();

std::size_t jobs_of(const Arguments& arguments, const Budget& budget) {
  constexpr std::int64_t max_jobs = 1024;
  const std::int64_t jobs = arguments.integer("jobs", 1, max_jobs).value_or(1);
  // The log's files have the other half.
  const std::int64_t most = std::max(1, budget.descriptors / 2 / descriptors_per_run);
  if (jobs > most) {
    fail(ErrorKind::usage, "--jobs: a limit of {} open files allows {} jobs; 'ulimit -n' raises it",
         budget.descriptors, most);
  }
  return jobs;
}

FailureOptions failure_options_of(const Arguments& arguments, CommandContext& context,
                                  const Selection& sources) {
  if (const std::optional<std::string> topic = arguments.value("dead-letter")) {
    check_name("topic", *topic);
    if (sources.covers(*topic)) {
      fail(ErrorKind::usage, "--dead-letter must name a topic that is not being read, unlike {}",
           quote(*topic));
    }
  } else {
    warn_of_no_effect(arguments, {"max-failures"},
                      " without --dead-letter: the first failure stops the work", context);
  }
  FailureOptions options{.retries = arguments.integer("retries", 0, max_count).value_or(0),
                         .retry_delay = arguments.parsed("retry-delay", parse_duration),
                         .group = arguments.value("group").value_or(""),
                         .max_failures = arguments.integer("max-failures", 1, max_count),
                         .max_deliveries = arguments.integer("max-deliveries", 1, max_count)};
  if (options.retries == 0) {
    warn_of_no_effect(arguments, {"retry-delay"}, " without --retries", context);
    options.retry_delay.reset();
  }
  if (options.max_deliveries && !arguments.has("group")) {
    fail(ErrorKind::usage,
         "--max-deliveries keeps its counts with a group; name one with -g GROUP");
  }
  return options;
}

ChunkCommand chunk_command_of(const Arguments& arguments, std::size_t jobs, FormatOptions feed,
                              Output* output) {
  const PoolOptions pool{.jobs = jobs,
                         .timeout = arguments.parsed("job-timeout", parse_duration),
                         .drain = arguments.parsed("drain", parse_duration),
                         .output = output,
                         .reads_errors = arguments.has("dead-letter")};
  if (pool.timeout == Duration::zero()) {
    fail(ErrorKind::usage, "--job-timeout: 0 would end every run; leave it out for no limit");
  }
  return {arguments.child().front(), open_child_pool(arguments.child(), pool), std::move(feed),
          arguments.has("each")};
}

}  // namespace

ReadOptions member_options_of(const Arguments& arguments, CommandContext& context,
                              const Formatter& formatter) {
  ReadOptions options = read_options_of(arguments, context, formatter);
  options.to = position_of(arguments, "to");
  warn_if_reversed(options.from, options.to, context.reporter());
  options.delay = arguments.parsed("delay", parse_duration);
  return options;
}

ChunkOptions chunk_options_of(const Arguments& arguments, CommandContext& context,
                              const Selection& sources, const FormatOptions& feed, Output* output) {
  ChunkOptions options{.jobs = jobs_of(arguments, context.library().budget),
                       .failures = failure_options_of(arguments, context, sources)};
  options.records = arguments.integer("chunk", 1, max_count)
                        .value_or(arguments.has("each") ? 1 : options.records);
  options.wait = arguments.parsed("chunk-wait", parse_duration).value_or(options.wait);
  if (!arguments.has("follow") && !arguments.has("timeout")) {
    warn_of_no_effect(arguments, {"chunk-wait"}, " without -f or --timeout", context);
  }
  if (!arguments.child().empty()) {
    options.command = chunk_command_of(arguments, options.jobs, feed, output);
  }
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
