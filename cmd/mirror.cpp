#include "jobs/mirror/mirror.hpp"

#include "base/units.hpp"
#include "fs/local_path.hpp"
#include "options/reading.hpp"
#include "process/signals.hpp"

namespace bark {
namespace {

constexpr std::array mirror_options{
    Option{.name = "to",
           .value = "PLACE",
           .help = "Copy to PLACE: a directory, or a cluster as kafka://HOST:PORT,...",
           .completes = Completes::directory},
    Option{.name = "source",
           .value = "PLACE",
           .help =
               "Copy from PLACE, which may also be a broker's directory. The default is the log "
               "directory.",
           .completes = Completes::directory},
    Option{.letter = 'o',
           .name = "from",
           .value = "POS",
           .help =
               "Start a partition that has never been copied at POS; for a time, with its first "
               "record at or after it. The others go on from where they are.",
           .words = from_option.words},
    Option{.letter = 'f',
           .name = "follow",
           .help = "At the end, keep copying new records, partitions and matching topics."},
    Option{.name = "skip-missing",
           .help = "If the source has dropped records or tombstones that were never copied, warn "
                   "and go on in place of failing."}};
constexpr std::array mirror_cluster_options{client_setting_option, client_file_option};
constexpr std::array mirror_groups{OptionGroup{"Mirror", mirror_options},
                                   OptionGroup{"Kafka cluster", mirror_cluster_options}};

constexpr std::array mirror_habits{
    Habit{"-b", "name a cluster with --to kafka://HOST:PORT or --source kafka://HOST:PORT"},
    Habit{"--brokers", "name a cluster with --to kafka://HOST:PORT or --source kafka://HOST:PORT"},
    Habit{"-t", "give the topic with no option, as in 'bark mirror orders --to DIR'"}};

bool names_cluster(std::string_view place) { return place.starts_with(ClusterConfig::scheme); }

// A slip must not fill a new directory called "kafka1:9092".
std::string parse_mirror_directory(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const bool is_address = colon != std::string::npos && text.find('/') == std::string::npos &&
                          to_integer(std::string_view(text).substr(colon + 1));
  if (is_address || text.find("://") != std::string::npos) {
    fail(
        ErrorKind::usage,
        "write a cluster as kafka://HOST:PORT, and a directory with a colon in its name as ./NAME");
  }
  return parse_local_path(text);
}

MirrorEndpoint mirror_place(const Arguments& arguments, std::string_view name,
                            CommandContext& context) {
  const std::optional<std::string> text = arguments.value(name);
  if (text && names_cluster(*text)) return cluster_at(*text, arguments, context);
  const std::optional<std::string> path = arguments.parsed(name, parse_mirror_directory);
  if (!path) return context.log_directory();
  return LogDirectory(context.path(*path));
}

void check_mirror_places(const Arguments& arguments) {
  if (!arguments.has("to")) {
    fail(ErrorKind::usage, "mirror needs --to PLACE: a directory, or kafka://HOST:PORT");
  }
  arguments.refuse_with("source", {"dir"});
  const bool from_cluster = names_cluster(arguments.value("source").value_or(""));
  const bool to_cluster = names_cluster(arguments.value("to").value_or(""));
  if (from_cluster && to_cluster) {
    fail(ErrorKind::usage, "--source and --to cannot both be clusters; go by way of a directory");
  }
  for (const std::string_view name : {"kafka-setting", "kafka-config"}) {
    if (!arguments.has(name) || from_cluster || to_cluster) continue;
    fail(ErrorKind::usage, "--{} needs a cluster, as kafka://HOST:PORT", name);
  }
}

void run_mirror(const Arguments& arguments, CommandContext& context) {
  check_mirror_places(arguments);
  const MirrorOptions options{.topics = arguments.operands(),
                              .from = position_of(arguments, "from"),
                              .gaps = arguments.has("skip-missing") ? Gaps::skip : Gaps::fail,
                              .at_end = arguments.has("follow") ? AtEnd::follow : AtEnd::stop};
  const MirrorEndpoint source = mirror_place(arguments, "source", context);
  const MirrorEndpoint target = mirror_place(arguments, "to", context);
  catch_stop_signals();
  const std::int64_t copied = mirror(source, target, options, context.reporter());
  if (context.terminal().is_present()) {
    context.reporter().note("copied " + format_count(copied, "record"));
  }
}

}  // namespace

extern constexpr Command mirror_command{
    .name = "mirror",
    .usage = "TOPIC... --to PLACE [--source PLACE] [-f]",
    .summary = "copy topics to or from another directory or a Kafka cluster",
    .description =
        "Copies each topic with its partitions, keys, headers and timestamps, from where the last "
        "run stopped. Each TOPIC may be a quoted glob.\n"
        "A copy in a directory also keeps the offsets, and is exact through any crash. It refuses "
        "other writers until it is promoted. A copy on a cluster gets each record at least once.",
    .operands = topic_operands,
    .groups = mirror_groups,
    .habits = mirror_habits,
    .run = run_mirror};

}  // namespace bark
