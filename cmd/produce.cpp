#include "jobs/produce/produce.hpp"

#include <algorithm>
#include <cerrno>
#include <limits>
#include <memory>

#include "append/directory_sink.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "fs/folder.hpp"
#include "kafka/cluster_sink.hpp"
#include "options/cluster.hpp"
#include "process/input.hpp"
#include "process/signals.hpp"
#include "produce_warnings.hpp"
#include "text/escapes.hpp"
#include "topic/topic.hpp"

namespace bark {
namespace {

constexpr std::array produce_input_options{
    Option{.letter = 'v',
           .name = "value",
           .value = "TEXT",
           .help = "Store TEXT as a record, and leave stdin alone.",
           .repeat = Repeat::collects},
    Option{
        .letter = 'D',
        .name = "delimiter",
        .value = "STR",
        .help =
            R"(End records at STR in place of a newline. It may hold \n, \t, \r, \xNN, and octal )"
            R"(escapes such as \0 and \036.)"},
    Option{.letter = '0', .name = "null", .help = "End records at NUL bytes."},
    Option{.name = "whole", .help = "Store each file, or all of stdin, as one record."},
    Option{.letter = 'J',
           .name = "json",
           .help = "Read JSON envelopes, as 'bark replay -J', 'kcat -J', rpk and kaf print them."},
    Option{.name = "text",
           .help = "Read lines as text: take UTF-16, and drop byte-order marks, carriage returns "
                   "and blank lines."},
    Option{.name = "on-error",
           .value = "ACTION",
           .help = "On a bad line, stop (the default), skip it, or keep it as it is, with no key.",
           .words = "stop skip keep"},
    Option{.name = "dead-letter",
           .value = "TOPIC",
           .help = "Send bad lines to TOPIC, and go on.",
           .completes = Completes::topic},
};

constexpr std::array produce_record_options{
    Option{.letter = 'k', .name = "key", .value = "KEY", .help = "Give every record this key."},
    Option{.letter = 'K',
           .name = "key-delimiter",
           .value = "STR",
           .help = "Split each line at its first STR into a key and a value."},
    Option{.name = "key-field",
           .value = "PATH",
           .help = "Take the key from a JSON field, such as user or .items[0].sku."},
    Option{.name = "time-field",
           .value = "PATH",
           .help = "Take the timestamp from a JSON field that holds a time or an epoch number."},
    Option{.name = "timestamp",
           .value = "TIME",
           .help = "Give every record this timestamp, in place of the time when it was read."},
    Option{.letter = 'H',
           .name = "header",
           .value = "NAME=VALUE",
           .help = "Add a header to every record. A bare NAME has a null value.",
           .repeat = Repeat::collects},
    Option{.letter = 'Z',
           .name = "tombstones",
           .help = "Store an empty value as null, which deletes its key. With -K, an empty key is "
                   "no key."},
    Option{.letter = 'p',
           .name = "partition",
           .value = "N",
           .help = "Append to this partition. Otherwise the key decides, and records without one "
                   "are spread."},
    Option{.name = "keep-partition", .help = "Append to the partition that each envelope names."},
};

constexpr std::array produce_append_options{
    Option{.letter = 'z',
           .name = "compression",
           .value = "CODEC",
           .help = "Compress with none, gzip, snappy, lz4 or zstd, whatever the topic's setting.",
           .completes = Completes::codec},
    Option{.name = "linger",
           .value = "DURATION",
           .help = "Let a record wait this long for others to join its batch. The default is at "
                   "most 5ms, and far less when input pauses."},
    Option{.name = "batch-size",
           .value = "SIZE",
           .help = "End a batch at this size, before compression. The default is 256k."},
    Option{.name = "no-sync",
           .help = "Do not wait for the disk. Records then survive a crash of the process, but "
                   "not of the machine."},
    Option{.name = "receipts",
           .help = "Print each record's partition and offset once it is on disk."},
    Option{.name = "expect-offset",
           .value = "N",
           .help = "Append all of the input as one batch, and only if the partition's next offset "
                   "is N."},
    Option{.name = "expect-key-offset",
           .value = "N|none",
           .help = "The same, only if the newest record with the key of -k is at offset N, or "
                   "there is none.",
           .words = "none"},
    Option{.name = "partitions",
           .value = "N",
           .help = "Give a missing topic N partitions, in place of one."},
    Option{.name = "no-create", .help = "Fail if the topic is missing."},
};

constexpr std::array produce_groups{
    OptionGroup{"Input", produce_input_options}, OptionGroup{"Records", produce_record_options},
    OptionGroup{"Appending", produce_append_options}, cluster_group};

constexpr std::array produce_habits{
    Habit{"-t", "the topic needs no option: 'bark produce TOPIC'"},
    Habit{"--topic", "the topic needs no option: 'bark produce TOPIC'"},
    Habit{"--property", "'-K STR' splits each line into a key and a value"},
    Habit{"-P", "'bark produce' needs no mode"},
    Habit{"-l", "files are read line by line unless --whole is given"},
    Habit{"-c", "to store only the first N lines, use 'head -n N | bark produce TOPIC'"},
    Habit{"-n", "to store only the first N lines, use 'head -n N | bark produce TOPIC'"},
    Habit{"-e", "bark stops at the end of its input"},
    Habit{"-T", "to see the input as well, use tee(1)"},
    Habit{"-f",
          "name a file after the topic; to follow one, use 'tail -F FILE | bark produce TOPIC'"},
};

void refuse_produce_conflicts(const Arguments& arguments) {
  arguments.refuse_with("value", {"delimiter", "null", "whole", "text"});
  arguments.refuse_with("delimiter", {"null", "whole"});
  arguments.refuse_with("whole", {"null", "key-delimiter"});
  arguments.refuse_with("key-delimiter", {"key", "key-field", "json"});
  arguments.refuse_with("key", {"key-field"});
  arguments.refuse_with("timestamp", {"time-field"});
  arguments.refuse_with("keep-partition", {"partition"});
  arguments.refuse_with("dead-letter", {"on-error", "expect-offset", "expect-key-offset"});
  arguments.refuse_with("no-sync", {"receipts"});
  arguments.refuse_with("no-create", {"partitions"});
  arguments.refuse_with("expect-offset", {"expect-key-offset"});
  arguments.refuse_with("brokers", {"expect-offset", "expect-key-offset"});
  arguments.require_with("keep-partition", {"json"});
  arguments.require_with("expect-key-offset", {"key"});
  if (arguments.has("value") && arguments.operands().size() > 1) {
    fail(ErrorKind::usage,
         "--value cannot be used with a file such as {}; give each value its own -v",
         quote(arguments.operands()[1]));
  }
  if (arguments.value("dead-letter") == arguments.operands().front()) {
    fail(ErrorKind::usage, "--dead-letter must name a topic other than {}",
         quote(arguments.operands().front()));
  }
}

std::string parse_input_delimiter(std::string_view text) {
  if (text.empty()) fail(ErrorKind::usage, "a delimiter cannot be empty");
  return parse_escapes(text);
}

GivenHeader parse_given_header(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  if (equals != std::string_view::npos && !name.empty()) {
    return {std::string(name), std::string(text.substr(equals + 1))};
  }
  if (name.empty() || name.find(':') != std::string_view::npos) {
    fail(ErrorKind::usage, "{} is not a header; write it as NAME=VALUE", quote(text));
  }
  return {std::string(name), std::nullopt};
}

Timestamp parse_given_timestamp(std::string_view text) {
  const Timestamp time = parse_time(text, wall_time());
  if (time.value < 0)
    fail(ErrorKind::usage, "{} is before 1970, where timestamps start", quote(text));
  return time;
}

OnBadLine parse_on_error(std::string_view text) {
  if (text == "stop") return OnBadLine::stop;
  if (text == "skip") return OnBadLine::skip;
  if (text == "keep") return OnBadLine::keep;
  fail(ErrorKind::usage, "{} is not stop, skip or keep", quote(text));
}

InputOptions produce_input_from(const Arguments& arguments) {
  InputOptions input{.delimiter = arguments.parsed("delimiter", parse_input_delimiter),
                     .text = arguments.has("text"),
                     .envelopes = arguments.has("json"),
                     .key_delimiter = arguments.parsed("key-delimiter", parse_input_delimiter),
                     .keep_partition = arguments.has("keep-partition"),
                     .tombstones = arguments.has("tombstones"),
                     .key = arguments.value("key"),
                     .key_field = arguments.parsed("key-field", FieldPath::parse),
                     .timestamp = arguments.parsed("timestamp", parse_given_timestamp),
                     .time_field = arguments.parsed("time-field", FieldPath::parse),
                     .headers = arguments.parsed_all("header", parse_given_header)};
  if (arguments.has("null")) input.delimiter = std::string(1, '\0');
  if (arguments.has("whole")) input.delimiter = "";
  const std::string delimiter = input.delimiter.value_or("\n");
  if (input.key_delimiter && !arguments.has("value") &&
      input.key_delimiter->find(delimiter) != std::string::npos) {
    fail(ErrorKind::usage, "--key-delimiter cannot hold {}, which ends a record", quote(delimiter));
  }
  return input;
}

std::optional<Expectation> expectation_from(const Arguments& arguments) {
  const bool by_key = arguments.has("expect-key-offset");
  if (!by_key && !arguments.has("expect-offset")) return std::nullopt;
  const std::string_view name = by_key ? "expect-key-offset" : "expect-offset";
  Expectation expectation{.key = by_key ? arguments.value("key") : std::nullopt};
  if (!by_key || arguments.value(name) != "none") {
    expectation.offset =
        Offset{arguments.integer(name, 0, std::numeric_limits<std::int64_t>::max()).value_or(0)};
  }
  return expectation;
}

std::size_t parse_batch_size(std::string_view text) {
  const std::int64_t size = parse_size(text);
  if (size < 1 || size > max_record_bytes) {
    fail(ErrorKind::usage, "{} is not between 1 and {}", quote(text),
         format_size(max_record_bytes));
  }
  return size;
}

SinkOptions produce_sink_from(const Arguments& arguments) {
  SinkOptions sink{.codec = arguments.parsed("compression", parse_codec),
                   .receipts = arguments.has("receipts"),
                   .expectation = expectation_from(arguments)};
  if (const auto count = arguments.integer("partitions", 1, max_partitions)) {
    sink.create_partitions = static_cast<PartitionId>(*count);
  }
  if (arguments.has("no-create")) sink.create_partitions.reset();
  // As for kcat, -1 leaves the choice open.
  const auto partition =
      arguments.integer("partition", any_partition, std::numeric_limits<PartitionId>::max());
  if (partition && *partition != any_partition) {
    sink.partition = static_cast<PartitionId>(*partition);
  }
  if (arguments.has("brokers")) sink.batch_bytes = cluster_batch_bytes;
  sink.batch_bytes = arguments.parsed("batch-size", parse_batch_size).value_or(sink.batch_bytes);
  return sink;
}

// A typing error in the last operand must not leave the first ones stored.
void check_produce_files(const std::vector<std::string>& files, const InputOptions& input) {
  for (const std::string& file : files) {
    try {
      Input::check(file);
    } catch (const Error& error) {
      const bool missing = error.system_code() == ENOENT || error.system_code() == ENAMETOOLONG;
      if (!missing || input.delimiter || input.text) throw;  // -v is refused with those options
      fail(error.kind(), "{}; to store that text as a record, use -v {}", error.what(),
           quote(file));
    }
  }
}

ProduceOptions produce_options_from(const Arguments& arguments) {
  ProduceOptions options{
      .values = arguments.values("value"),
      .files = {arguments.operands().begin() + 1, arguments.operands().end()},
      .input = produce_input_from(arguments),
      .on_bad_line = arguments.parsed("on-error", parse_on_error).value_or(OnBadLine::stop),
      .linger = arguments.parsed("linger", parse_duration),
      .all_or_nothing = arguments.has("expect-offset") || arguments.has("expect-key-offset")};
  if (options.values.empty() && options.files.empty()) options.files.emplace_back("-");
  if (arguments.has("dead-letter")) options.on_bad_line = OnBadLine::park;
  // For a cluster there is no such state: a record is with the replicas, or only in our memory.
  if (arguments.has("no-sync") && !arguments.has("brokers")) options.durability = Durability::none;
  if (arguments.has("receipts")) options.durability = Durability::receipts;
  return options;
}

std::unique_ptr<Sink> open_produce_sink(const std::optional<ClusterConfig>& cluster,
                                        CommandContext& context, const std::string& topic,
                                        const SinkOptions& options) {
  if (cluster) return open_cluster_sink(*cluster, topic, options);
  return open_directory_sink(context.log_directory(), topic, options);
}

// For a person, who may have left out the topic, or expects --partitions to change it.
void note_surprises(const Arguments& arguments, const SinkOptions& sink, CommandContext& context) {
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

void run_produce(const Arguments& arguments, CommandContext& context) {
  refuse_produce_conflicts(arguments);
  ProduceOptions options = produce_options_from(arguments);
  const SinkOptions sink_options = produce_sink_from(arguments);
  check_produce_files(options.files, options.input);
  const std::optional<ClusterConfig> cluster = cluster_of(arguments, context);
  if (!cluster && context.terminal().is_present()) note_surprises(arguments, sink_options, context);
  const std::unique_ptr<Sink> sink =
      open_produce_sink(cluster, context, arguments.operands().front(), sink_options);
  if (!cluster) {
    options.is_expired = [&](Timestamp time) {
      return is_past_retention(context.log_directory(), arguments.operands().front(), time);
    };
  }
  warn_of_idle_options(arguments, options, sink_options, sink->topic(), context.reporter());
  std::unique_ptr<Sink> dead_letters;
  if (const std::optional<std::string> topic = arguments.value("dead-letter")) {
    SinkOptions plain;
    if (!sink_options.create_partitions) plain.create_partitions.reset();
    dead_letters = open_produce_sink(cluster, context, *topic, plain);
  }
  if (sink_options.receipts) context.make_way_for_output();
  catch_stop_signals();
  produce(options, {*sink, dead_letters.get(), sink_options.receipts ? &context.out() : nullptr},
          context.reporter());
}

}  // namespace

extern constexpr Command produce_command{
    .name = "produce",
    .usage = "TOPIC [FILE...]\nTOPIC -v TEXT...",
    .summary = "append records to a topic",
    .description =
        "Appends one record for each line of stdin or of the files, and creates the topic if it is "
        "missing. When it exits with status 0, every record is on disk.",
    .operands = {.least = 1,
                 .most = any_number,
                 .first = Completes::topic,
                 .rest = Completes::file},
    .groups = produce_groups,
    .habits = produce_habits,
    .run = run_produce};

}  // namespace bark
