#include "stream/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/quote.hpp"
#include "base/units.hpp"
#include "topic/log_directory.hpp"

namespace bark {
namespace {

constexpr std::int64_t highest_listed_partition = 999'999;

bool names_topic(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 &&
         (!name.starts_with("__") || pattern.starts_with('_'));
}

std::vector<std::string> expand_glob(Source& source, const std::string& pattern) {
  std::vector<std::string> names = source.topic_names();
  std::erase_if(names, [&](const std::string& name) { return !names_topic(pattern, name); });
  return names;
}

}  // namespace

std::vector<PartitionId> parse_partition_list(std::string_view text) {
  std::set<PartitionId> ids;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> ends = split(item, '-');
    const std::optional<std::int64_t> first = to_integer(ends.front());
    const std::optional<std::int64_t> last = to_integer(ends.back());
    if (ends.size() > 2 || !first || !last || *last < *first || *last > highest_listed_partition) {
      fail(Fault::usage, "{} is not a list of partitions; write it like 0,2,5-7", quote(text));
    }
    for (std::int64_t id = *first; id <= *last; ++id) ids.insert(static_cast<PartitionId>(id));
  }
  return {ids.begin(), ids.end()};
}

bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?[") != std::string::npos; }

bool Selection::covers(const std::string& topic) const {
  return std::ranges::any_of(topics,
                             [&](const std::string& given) { return names_topic(given, topic); });
}

std::vector<std::string> Selection::topics_in(Source& source, IfMissing if_missing) const {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const std::string& given : topics) {
    if (!is_glob(given)) check_name("topic", given);
    const std::vector<std::string> matches =
        is_glob(given) ? expand_glob(source, given) : std::vector{given};
    if (matches.empty() && if_missing == IfMissing::fail) {
      fail(Fault::not_found, "no topic in {} matches {}", source.name(), quote(given));
    }
    for (const std::string& name : matches) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

std::vector<PartitionName> Selection::partitions_in(Source& source, IfMissing if_missing) const {
  std::vector<PartitionName> names;
  for (const std::string& topic : topics_in(source, if_missing)) {
    const std::vector<PartitionId> present = source.partitions(topic);
    if (present.empty() && if_missing == IfMissing::ignore) continue;
    if (present.empty() && topic != topics.front() && to_integer(topic)) {
      fail(Fault::not_found, "no topic {} in {}; for that many records, write -n {}", quote(topic),
           source.name(), topic);
    }
    if (present.empty()) throw no_such_topic(topic, source.name(), source.topic_names());
    for (const PartitionId id : partitions.empty() ? present : partitions) {
      if (!std::ranges::binary_search(present, id)) {
        throw no_such_partition(topic, id, present.back() + 1);
      }
      names.push_back({topic, id});
    }
  }
  return names;
}

}  // namespace bark
