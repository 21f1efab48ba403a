#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "jobs/consume/scheduler.hpp"
#include "options/reading.hpp"

// What consume and pipe have in common: a group, and a command that is fed chunks.
namespace bark {

inline constexpr Option member_group_option =
    Option("-g, --group GROUP",
           "Resume from GROUP's committed offsets, and share the partitions with its other "
           "members. --from then applies only to partitions with no committed offset.")
        .offers(Completes::group);
inline constexpr Option member_follow_option("-f, --follow", "At the end, wait for more records.");

inline constexpr Option member_to_option =
    to_option
        .with_help(
            "Stop just before POS. With a time, a group stops each partition at its first "
            "record from that time on.")
        .excludes("--follow --timeout");
inline constexpr Option delay_option(
    "--delay DURATION",
    "Hand out a record only once it is this old. A newer one holds back the rest of its partition: "
    "until then when following, and otherwise for the next run.");

inline constexpr std::array chunk_options{
    Option("--chunk N", "Pass each run up to N records of one partition. Default: 1000."),
    Option("--chunk-wait DURATION", "While following, wait up to this long for a chunk to fill."),
    Option("--each",
           "Run COMMAND once for each record, with BARK_TOPIC, BARK_PARTITION, BARK_OFFSET, "
           "BARK_TIMESTAMP and BARK_KEY set.")
        .excludes("--chunk --chunk-wait"),
    Option(
        "-j, --jobs N",
        "Have up to N runs at once, also within one partition. With --each, the records of one key "
        "run in order. Default: 1; at most 1024."),
    Option("--job-timeout DURATION",
           "After this long, end a run and all that it started, and count it as failed."),
    Option(
        "--drain DURATION",
        "On SIGINT, SIGTERM or SIGHUP, start nothing new, and give the runs this long to finish.")};
inline constexpr OptionGroup chunk_group{"Running COMMAND", chunk_options};

inline constexpr std::array failure_options{
    Option(
        "--retries N",
        "Retry a failed run up to N times. BARK_ATTEMPT counts the runs from 1. Without --each, a "
        "retry repeats the whole chunk."),
    Option(
        "--retry-delay DURATION",
        "Pause this long before the first retry, and let other records go on meanwhile. The pause "
        "doubles up to 30s. Default: 100ms, with nothing else going on."),
    Option("--dead-letter TOPIC",
           "If a run still fails, try its records one by one, append those that fail to TOPIC, and "
           "continue.")
        .offers(Completes::topic),
    Option("--max-failures N",
           "If N records in a row fail, take it for an outage: stop with status 1, and do not "
           "dead-letter the Nth."),
    Option("--max-deliveries N",
           "Dead-letter a record once Bark has been killed N times while running it.")
        .needs("--dead-letter")};
inline constexpr OptionGroup failure_group{"When COMMAND fails", failure_options};

// Adds member_to_option and delay_option to what read_options_of() reads.
[[nodiscard]] ReadOptions member_options_of(const Arguments& arguments, CommandContext& context,
                                            const Formatter& formatter);
// Reads chunk_group, failure_group and the command after `--`. That command reads `feed`, and
// prints to `output` unless that is null. It leaves the dead-letter writer unset, but checks that
// its topic is not one of `sources`.
[[nodiscard]] ChunkOptions chunk_options_of(const Arguments& arguments, CommandContext& context,
                                            const Selection& sources, const FormatOptions& feed,
                                            Output* output);
// Returns null without --dead-letter.
[[nodiscard]] std::unique_ptr<Sink> open_dead_letters(const Arguments& arguments,
                                                      CommandContext& context,
                                                      const Selection& sources);
// Returns a JoinOptions::on_ignored_from that warns once. Both arguments must outlive it.
[[nodiscard]] std::function<void(const std::string&)> ignored_from_warner(
    const Arguments& arguments, CommandContext& context);

}  // namespace bark
