#include "produce_warnings.hpp"

#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "cli/arguments.hpp"
#include "topic/topic.hpp"

namespace bark {

bool is_past_retention(const LogDirectory& directory, std::string_view name, Timestamp time) {
  const std::optional<Topic> topic = Topic::find(directory, name);
  if (!topic || !topic->settings().expires()) return false;
  const std::optional<Duration> retention = topic->settings().age_limit("retention.ms");
  return retention && time < wall_time() - retention->count();
}

void warn_of_idle_options(const Arguments& arguments, const ProduceOptions& options,
                          const SinkOptions& sink, SinkTopic topic, Reporter& reporter) {
  const auto warn_if_given = [&](std::string_view option, std::string_view reason) {
    if (arguments.has(option)) reporter.warn(format("--{} has no effect{}", option, reason));
  };
  const InputOptions& input = options.input;
  const std::string name = quote(arguments.operands().front());
  const bool on_cluster = arguments.has("brokers");
  if (topic.partitions < sink.create_partitions) {
    warn_if_given("partitions",
                  format(": topic {} exists, and keeps its {}; {} adds more", name,
                         format_count(topic.partitions, "partition"),
                         on_cluster ? "'kafka-topics.sh --alter'" : "'bark topic alter'"));
  }
  if (topic.log_append_time) {
    for (const std::string_view option : {"timestamp", "time-field"}) {
      warn_if_given(option, format(", as {} has message.timestamp.type=LogAppendTime; with "
                                   "CreateTime it keeps the times that it is given",
                                   name));
    }
  } else if (input.timestamp && arguments.value("timestamp")->starts_with('@') &&
             !usual_times.contains(*input.timestamp) &&
             !(options.is_expired && options.is_expired(*input.timestamp))) {
    reporter.warn(
        format("--timestamp {} is {}; if that is wrong, write it like 2026-12-25T10:00:00Z",
               quote(*arguments.value("timestamp")), format_time(*input.timestamp)));
  }
  if (sink.expectation) {
    for (const std::string_view option : {"linger", "batch-size"}) {
      warn_if_given(option, " on a conditional append, which is always one batch; leave it out");
    }
  }
  if (on_cluster) {
    warn_if_given("no-sync", " with -b, which always waits for the brokers; leave it out");
    warn_if_given("linger", " with -b; use -X linger.ms=N");
  }
}

}  // namespace bark
