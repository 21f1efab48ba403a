#pragma once

#include <array>
#include <optional>

#include "cli/command_context.hpp"
#include "kafka/cluster_config.hpp"

// The options that point a command at a Kafka cluster.
namespace bark {

inline constexpr Option client_setting_option =
    Option("-X, --kafka-setting NAME=VALUE",
           "Set a librdkafka property, such as security.protocol=ssl.")
        .repeatable();
inline constexpr Option client_file_option =
    Option("--kafka-config FILE",
           "Read librdkafka properties from FILE, one to a line; -X overrides them. Keep passwords "
           "there, since other users can see a command line.")
        .offers(Completes::file);
inline constexpr std::array cluster_options{
    Option("-b, --brokers, --bootstrap-server HOST:PORT,...",
           "Use this Kafka cluster instead of a directory.")
        .excludes("--dir --lock-timeout"),
    client_setting_option.needs("--brokers"), client_file_option.needs("--brokers")};
inline constexpr OptionGroup cluster_group{"Kafka cluster", cluster_options};

// The configuration for these brokers, with the properties of -X and --kafka-config.
[[nodiscard]] ClusterConfig cluster_at(const std::string& brokers, const Arguments& arguments,
                                       CommandContext& context);
// The cluster that -b names, if the command has that option and it was given.
[[nodiscard]] std::optional<ClusterConfig> cluster_of(const Arguments& arguments,
                                                      CommandContext& context);

}  // namespace bark
