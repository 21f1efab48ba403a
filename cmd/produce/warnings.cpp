#include "produce/warnings.hpp"

#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"
#include "topic/topic.hpp"

namespace bark {

bool is_past_retention(const LogDirectory& directory, std::string_view name, Timestamp time) {
  const std::optional<Topic> topic = Topic::find(directory, name);
  if (!topic || !topic->settings().expires()) return false;
  const std::optional<Duration> retention = topic->settings().age_limit("retention.ms");
  return retention && time < directory.context().now() - retention->count();
}

void note_likely_mistakes(const Arguments& arguments, const SinkOptions& sink,
                          CommandContext& context) {
  const std::string& name = arguments.operands().front();
  const std::optional<Topic> topic = Topic::find(context.log_directory(), name);
  if (!topic && sink.create_partitions && arguments.operands().size() == 1 &&
      exists(context.path(name)) && context.can_ask()) {
    context.reporter().note(
        format("{} names the topic; to store that file, write 'bark produce TOPIC {}'", quote(name),
               name));
  }
  if (topic && arguments.has("partitions") && topic->partitions() > sink.create_partitions) {
    context.reporter().note(format("topic {} exists, and keeps its {}", quote(name),
                                   format_count(topic->partitions(), "partition")));
  }
}

void warn_of_ineffective_options(const Arguments& arguments, const ProduceOptions& options,
                                 const SinkOptions& sink, SinkTopic topic,
                                 CommandContext& context) {
  const auto warn_if_given = [&](std::initializer_list<std::string_view> names,
                                 std::string_view reason) {
    warn_of_no_effect(arguments, names, reason, context);
  };
  const InputOptions& input = options.input;
  const std::string name = quote(arguments.operands().front());
  const bool on_cluster = arguments.has("brokers");
  if (topic.partitions < sink.create_partitions) {
    warn_if_given({"partitions"},
                  format(": topic {} exists, and keeps its {}; {} adds more", name,
                         format_count(topic.partitions, "partition"),
                         on_cluster ? "'kafka-topics.sh --alter'" : "'bark topic alter'"));
  }
  if (topic.log_append_time) {
    warn_if_given({"timestamp", "time-field", "detect-time", "time-pattern", "time-format", "year"},
                  format(", as {} has message.timestamp.type=LogAppendTime; with "
                         "CreateTime it keeps the times that it is given",
                         name));
  } else if (input.timestamp && arguments.value("timestamp")->starts_with('@') &&
             !usual_times.contains(*input.timestamp) &&
             !(options.is_expired && options.is_expired(*input.timestamp))) {
    context.reporter().warn(
        format("--timestamp {} is {}; if that is wrong, write it like 2026-12-25T10:00:00Z",
               quote(*arguments.value("timestamp")), format_time(*input.timestamp)));
  }
  if (!input.finds_time() && !input.time_field) {
    warn_if_given({"year"}, " without --detect-time, --time-pattern or --time-field");
  }
  if (sink.expectation) {
    warn_if_given({"linger", "batch-size"},
                  " on a conditional append, which is always one batch; leave it out");
  }
  if (sink.atomic && !sink.expectation && !on_cluster) {
    warn_if_given({"linger"}, " with --atomic, which stores nothing until the input ends");
  }
  if (on_cluster) {
    warn_if_given({"no-sync"}, " with -b, which always waits for the brokers; leave it out");
    warn_if_given({"linger"}, " with -b; use -X linger.ms=N");
  }
}

}  // namespace bark
