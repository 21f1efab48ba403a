#include "options/cluster.hpp"

#include "process/input.hpp"

namespace bark {

ClusterConfig cluster_at(const std::string& brokers, const Arguments& arguments,
                         CommandContext& context) {
  ClusterConfig config(brokers, context.library());
  if (const std::optional<std::string> file = arguments.value("kafka-config")) {
    Input input(*file);  // the file may be a pipe from a secret store
    const std::optional<std::string> text = input.read_all(mib);
    if (!text) fail(ErrorKind::usage, "{} is too large to be settings", input.name());
    config.add_file(*text, input.name());
  }
  for (const std::string& setting : arguments.values("kafka-setting")) config.add_setting(setting);
  return config;
}

std::optional<ClusterConfig> cluster_of(const Arguments& arguments, CommandContext& context) {
  if (!arguments.has_if_declared("brokers")) return std::nullopt;
  return cluster_at(arguments.values("brokers").back(), arguments, context);
}

}  // namespace bark
