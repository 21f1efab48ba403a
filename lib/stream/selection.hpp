#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/source.hpp"
#include "topic/name.hpp"

namespace bark {

// `0,2,5-7`, ascending and without repeats. Throws a usage error.
[[nodiscard]] std::vector<PartitionId> parse_partition_list(std::string_view text);

[[nodiscard]] bool is_glob(std::string_view pattern);

enum class IfMissing { fail, ignore };

struct ChosenTopics {
  std::vector<std::string> names;  // in the order given, each once
  // Those that a glob would match, were it not for their two leading underscores.
  std::vector<std::string> hidden;
  std::optional<std::string> unmatched_glob;  // the first

  // "globs leave out '__jobs', ...; write ...". There must be hidden topics.
  [[nodiscard]] std::string describe_hidden() const;
  // Throws ErrorKind::not_found if a glob matched nothing.
  void require_matches(const Source& source) const;
};

// The partitions that a command names. As a shell hides dot files, a glob finds topics such as
// Kafka's own __consumer_offsets only if it starts with '_'.
struct Selection {
  std::vector<std::string> topics;      // names and globs
  std::vector<PartitionId> partitions;  // of each of them; none stands for all
  // The command's option for a number of records, if it has one, for a hint to `tail t 3`.
  std::string_view count_option;

  // Whether a topic of this name is among them, or would be if it existed.
  [[nodiscard]] bool covers(const std::string& topic) const;
  // Whether it was given by name, and not only by a glob.
  [[nodiscard]] bool names(const std::string& topic) const;

  // Gives no note. Only a glob makes it list the source's topics.
  [[nodiscard]] ChosenTopics choose(Source& source) const;
  // These note, once for a source, the topics that a glob has left out, other than Kafka's own.
  [[nodiscard]] std::vector<std::string> topics_in(Source& source, IfMissing if_missing) const;
  [[nodiscard]] std::vector<PartitionName> partitions_in(Source& source,
                                                         IfMissing if_missing) const;
  // Throws as partitions_in() does with IfMissing::fail, and otherwise gives no note.
  void check_exists(Source& source) const;

  // For a follower: false if partitions_in() would give what it gave after the last call. Its cost
  // does not follow the number of topics in a directory.
  [[nodiscard]] bool may_have_changed(Source& source) const;
};

}  // namespace bark
