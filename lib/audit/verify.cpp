#include "audit/verify.hpp"

#include <algorithm>
#include <atomic>

#include "audit/verify_partition.hpp"
#include "base/parallel.hpp"
#include "fs/folder.hpp"
#include "partition/layout.hpp"
#include "segment/segment_check.hpp"
#include "topic/name.hpp"
#include "topic/reconstruct.hpp"

namespace bark {
namespace {

void verify_schemas(const Topic& topic, Verdict& verdict) {
  for (int version = 1; version <= topic.schema_version(); ++version) {
    try {
      static_cast<void>(topic.schema_text(version));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged) throw;
      verdict.findings.push_back({.topic = topic.name(),
                                  .file = topic.schema_path(version),
                                  .problem = "it is not the schema that was registered"});
    }
  }
}

void verify_partitions(const Topic& topic, const std::vector<PartitionId>& ids, Verdict& verdict) {
  const std::size_t threads = checking_threads();
  const bool are_many = ids.size() >= 2 * threads;
  const std::string task = "verifying " + topic.name();
  std::atomic<std::int64_t> done = 0;
  std::vector<Verdict> verdicts(ids.size());
  for_each_in_parallel(ids.size(), are_many ? threads : 1, [&](std::size_t index) {
    verdicts[index] = verify_partition(topic.place(ids[index]), are_many ? 1 : threads);
    topic.directory().reporter().progress(task, ++done, std::ssize(ids));
  });
  for (const Verdict& each : verdicts) verdict.add(each);
}

}  // namespace

std::vector<std::string> topics_to_verify(const LogDirectory& directory) {
  std::vector<std::string> names = Topic::names_in(directory);
  std::vector<std::string> others;
  for (const std::string& folder : list_folder(directory.path())) {
    const std::optional<PartitionName> partition = PartitionName::of_folder(folder);
    if (partition && partition->id == 0 && !std::ranges::binary_search(names, partition->topic)) {
      others.push_back(partition->topic);
    }
  }
  for (const std::string& name : others) {
    if (topic_file_is_lost(directory, name)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Verdict verify_topic(const LogDirectory& directory, const std::string& name,
                     std::vector<PartitionId> partitions) {
  Verdict verdict;
  const bool is_lost = topic_file_is_lost(directory, name);
  const Topic topic = is_lost ? topic_from_remains(directory, name) : Topic::open(directory, name);
  if (is_lost) {
    const Path file = topic_file_path(directory, name);
    verdict.findings.push_back({.topic = name, .file = file, .problem = why_unusable(file)});
  }
  if (partitions.empty()) partitions = partition_ids(topic.partitions());
  verify_schemas(topic, verdict);
  verify_partitions(topic, partitions, verdict);
  // A topic that is being deleted loses its files one by one.
  if (!is_lost && !verdict.findings.empty()) Topic(topic).refresh();
  return verdict;
}

}  // namespace bark
