#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "jobs/consume/command.hpp"
#include "options/reading.hpp"

// What consume and pipe have in common: a group, and a command that is fed chunks.
namespace bark {

inline constexpr Option member_group_option =
    Option("-g, --group GROUP",
           "Resume from GROUP's committed offsets, and share the partitions with its other "
           "members. --from then applies only to partitions with no committed offset.")
        .offers(Completes::group);
inline constexpr Option member_follow_option("-f, --follow", "At the end, wait for more records.");

inline constexpr std::array chunk_options{
    Option("--chunk N", "Pass each run up to N records of one partition. Default: 1000."),
    Option("--chunk-wait DURATION", "While following, wait up to this long for a chunk to fill."),
    Option("--each",
           "Run COMMAND once for each record, with BARK_TOPIC, BARK_PARTITION, BARK_OFFSET, "
           "BARK_TIMESTAMP and BARK_KEY set.")
        .excludes("--chunk --chunk-wait"),
    Option("--retries N",
           "Retry a failed run up to N times, with a backoff that doubles from 100ms to 30s. "
           "Without --each, a retry repeats the whole chunk."),
    Option("--dead-letter TOPIC",
           "If a run still fails, try its records one by one, append those that fail to TOPIC, and "
           "continue.")
        .offers(Completes::topic)};
inline constexpr OptionGroup chunk_group{"Running COMMAND", chunk_options};

// The command after `--`, if there is one.
[[nodiscard]] std::optional<ChunkCommand> chunk_command_of(const Arguments& arguments);
// Leaves the dead-letter sink unset, but checks that its topic is not one of `sources`.
[[nodiscard]] ChunkOptions chunk_options_of(const Arguments& arguments, CommandContext& context,
                                            const Selection& sources);
// Returns null without --dead-letter.
[[nodiscard]] std::unique_ptr<Sink> open_dead_letters(const Arguments& arguments,
                                                      CommandContext& context,
                                                      const Selection& sources);
// Returns a JoinOptions::on_ignored_from that warns once. Both arguments must outlive it.
[[nodiscard]] std::function<void(const std::string&)> ignored_from_warner(
    const Arguments& arguments, CommandContext& context);

}  // namespace bark
