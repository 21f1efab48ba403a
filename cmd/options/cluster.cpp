#include "options/cluster.hpp"

namespace bark {

ClusterConfig cluster_at(const std::string& brokers, const Arguments& arguments,
                         CommandContext& context) {
  ClusterConfig config(brokers, context.reporter());
  if (const std::optional<std::string> file = arguments.value("kafka-config")) {
    config.add_file(*file);
  }
  for (const std::string& setting : arguments.values("kafka-setting")) config.add_setting(setting);
  return config;
}

std::optional<ClusterConfig> cluster_of(const Arguments& arguments, CommandContext& context) {
  if (!arguments.declares("brokers")) return std::nullopt;
  arguments.require_with("kafka-setting", {"brokers"});
  arguments.require_with("kafka-config", {"brokers"});
  arguments.refuse_with("brokers", {"dir", "lock-timeout"});
  const std::optional<std::string> brokers = arguments.value("brokers");
  if (!brokers) return std::nullopt;
  return cluster_at(*brokers, arguments, context);
}

}  // namespace bark
