#include "topic/reconstruct.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "codec/crc32c.hpp"
#include "fs/folder.hpp"
#include "partition/state.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

// By partition. A folder without our metadata may be anybody's, and is left out.
std::vector<PartitionPaths> remaining_places(const LogDirectory& directory, std::string_view name) {
  std::vector<PartitionPaths> places;
  for (const std::string& folder : list_folder(directory.path())) {
    const std::optional<PartitionName> partition = PartitionName::of_folder(folder);
    if (!partition || partition->topic != name || partition->id >= max_partitions) continue;
    const Path path = directory.path() / folder;
    const std::optional<FileStatus> status = status_of(path);
    if (!status || !status->is_folder || !exists(metadata_folder(path))) continue;
    places.push_back({.folder = path, .id = partition->id});
  }
  std::ranges::sort(places, {}, &PartitionPaths::id);
  return places;
}

bool was_written_to(const PartitionPaths& place) {
  return std::ranges::any_of(list_segment_bases(place.folder), [&](Offset base) {
    return base > Offset{0} ||
           status_of(log_path(place.folder, base)).value_or(FileStatus{}).size > 0;
  });
}

std::string remaining_id(const std::vector<PartitionPaths>& places) {
  for (const PartitionPaths& place : places) {
    if (const auto state = decode_state(place.context(), read_file(place.state()).value_or("")))
      return state->topic_id;
    const std::optional<EndCheckpoint> head = load_head(place);
    if (head && !head->topic_id.empty()) return head->topic_id;
  }
  return random_id();
}

}  // namespace

bool topic_file_is_lost(const LogDirectory& directory, std::string_view name) {
  if (directory.kind() != DirectoryKind::ours) return false;
  try {
    if (load_topic_file(directory, name)) return false;
    // Records come only after topic.json, and go before it.
    const std::vector<PartitionPaths> places = remaining_places(directory, name);
    return std::ranges::any_of(places, was_written_to) && !load_topic_file(directory, name);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    return true;
  }
}

Topic topic_from_remains(const LogDirectory& directory, std::string_view name) {
  const std::vector<PartitionPaths> places = remaining_places(directory, name);
  TopicFile file{.id = remaining_id(places),
                 .partitions = places.empty() ? 1 : places.back().id + 1};
  const Topic bare(directory, std::string(name), file);
  for (int version = 1; const auto schema = read_file(bare.schema_path(version)); ++version) {
    file.schemas.push_back(crc32c(*schema));
  }
  return {directory, std::string(name), std::move(file)};
}

}  // namespace bark
