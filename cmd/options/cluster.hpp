#pragma once

#include <array>
#include <optional>

#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "kafka/cluster_config.hpp"

// The options that take a command to a Kafka cluster.
namespace bark {

inline constexpr Option client_setting_option{
    .letter = 'X',
    .name = "kafka-setting",
    .value = "NAME=VALUE",
    .help = "Give librdkafka a setting, such as security.protocol=ssl.",
    .repeat = Repeat::collects};
inline constexpr Option client_file_option{
    .name = "kafka-config",
    .value = "FILE",
    .help =
        "Read such settings from FILE, one to a line; -X goes over them. Keep passwords there, "
        "since other users can see a command line.",
    .completes = Completes::file};

inline constexpr std::array cluster_options{
    Option{.letter = 'b',
           .name = "brokers",
           .aliases = "--bootstrap-server",
           .value = "HOST:PORT,...",
           .help = "Work on this Kafka cluster, in place of a directory."},
    client_setting_option, client_file_option};
inline constexpr OptionGroup cluster_group{"Kafka cluster", cluster_options};

// These brokers, with the settings of -X and --kafka-config.
[[nodiscard]] ClusterConfig cluster_at(const std::string& brokers, const Arguments& arguments,
                                       CommandContext& context);

// The cluster that -b names, if the command has that option and it was given.
[[nodiscard]] std::optional<ClusterConfig> cluster_of(const Arguments& arguments,
                                                      CommandContext& context);

}  // namespace bark
