#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "jobs/consume/command.hpp"
#include "options/reading.hpp"

// What consume and pipe have in common: a group, and a command that is fed chunks.
namespace bark {

inline constexpr Option member_group_option{
    .letter = 'g',
    .name = "group",
    .value = "GROUP",
    .help =
        "Go on from where GROUP left off, and share the partitions with its other members. "
        "--from then applies only where it has no offset yet.",
    .completes = Completes::group};
inline constexpr Option member_follow_option{
    .letter = 'f', .name = "follow", .help = "At the end, keep waiting for more."};
inline constexpr Option member_limit_option{
    .letter = 'n', .name = "limit", .value = "N", .help = "Stop after N records."};

inline constexpr std::array chunk_options{
    Option{.name = "chunk",
           .value = "N",
           .help = "Give each run up to N records, all of one partition. The default is 1000."},
    Option{.name = "chunk-wait",
           .value = "DURATION",
           .help = "While following, wait this long for a chunk to fill."},
    Option{.name = "each",
           .help = "Give each run one record, and set BARK_TOPIC, BARK_PARTITION, BARK_OFFSET, "
                   "BARK_TIMESTAMP and BARK_KEY."},
    Option{.name = "retries",
           .value = "N",
           .help = "Try a failed run N more times, with pauses that double from 100ms to 30s."},
    Option{.name = "dead-letter",
           .value = "TOPIC",
           .help = "After that, do not stop: try the chunk's records one by one, send those that "
                   "fail to TOPIC, and go on.",
           .completes = Completes::topic}};
inline constexpr OptionGroup chunk_group{"Running COMMAND", chunk_options};

// The words after `--`, if there are any.
[[nodiscard]] std::optional<ChunkCommand> chunk_command_of(const Arguments& arguments);
// All but the dead-letter sink. That must not be one of `sources`.
[[nodiscard]] ChunkOptions chunk_options_of(const Arguments& arguments, CommandContext& context,
                                            const Selection& sources);
// Null without --dead-letter. A missing topic is created with room for the sources' largest
// records.
[[nodiscard]] std::unique_ptr<Sink> open_dead_letters(const Arguments& arguments,
                                                      CommandContext& context,
                                                      const Selection& sources);
// For JoinOptions::on_ignored_from. It warns once. Both arguments must outlive it.
[[nodiscard]] std::function<void(const std::string&)> ignored_from_warner(
    const Arguments& arguments, CommandContext& context);

}  // namespace bark
