#include "audit/path_target.hpp"

#include <algorithm>

#include "foreign/indexes.hpp"
#include "fs/folder.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

std::string_view without_state_suffix(std::string_view name) {
  for (const std::string_view stage : {".deleted", ".swap", ".cleaned"}) {
    if (name.ends_with(stage)) name.remove_suffix(stage.size());
  }
  return name;
}

std::optional<PathKind> kind_of_file_name(std::string_view name) {
  name = without_state_suffix(name);
  if (name.ends_with(".log") || is_kraft_snapshot(name)) return PathKind::log;
  if (name.ends_with(OffsetEntry::suffix)) return PathKind::offset_index;
  if (name.ends_with(TimeEntry::suffix)) return PathKind::time_index;
  if (name.ends_with(AbortEntry::suffix)) return PathKind::abort_index;
  return std::nullopt;
}

bool is_segment_file(std::string_view name) {
  return offset_in_name(name.substr(0, is_kraft_snapshot(name) ? name.find('-') : name.size())) &&
         kind_of_file_name(name);
}

}  // namespace

bool is_kraft_snapshot(std::string_view name) {
  return without_state_suffix(name).ends_with(".checkpoint");
}

bool is_path_operand(std::string_view operand) {
  return operand.find('/') != std::string_view::npos || operand == "." || operand == ".." ||
         is_segment_file(operand);
}

PathKind kind_of_path(const Path& path) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status)
    fail(ErrorKind::not_found, "cannot inspect {}: there is no such file or folder", path);
  if (status->is_folder) {
    const auto is_log_directory = [&](const Path& folder) {
      return LogDirectory(folder).kind() != DirectoryKind::unused;
    };
    if (is_log_directory(path)) return PathKind::log_directory;
    if (std::ranges::any_of(list_folder(path), is_segment_file)) return PathKind::partition;
    // A partition that has lost every segment must still be opened, to report that damage.
    const Path folder = path.absolute();
    if (PartitionName::of_folder(folder.name()) && is_log_directory(folder.parent())) {
      return PathKind::partition;
    }
    fail(ErrorKind::not_found, "cannot inspect {}: it holds neither topics nor segments", path);
  }
  const std::optional<PathKind> kind = kind_of_file_name(path.name());
  if (!kind) {
    fail(ErrorKind::usage,
         "cannot inspect {}: name a .log, .index, .timeindex, .txnindex or .checkpoint file", path);
  }
  if (kind != PathKind::log && !offset_in_name(path.name())) {
    fail(ErrorKind::usage,
         "cannot inspect {}: an index counts from the offset in its name; give it back the twenty "
         "digits of its segment",
         path);
  }
  return *kind;
}

BrokerPartitionPaths broker_paths_of(const Path& folder) {
  const std::string name = folder.absolute().name();
  if (const std::optional<PartitionName> live = PartitionName::of_folder(name)) {
    return {live->topic, live->id, BrokerFolder(folder),
            std::make_shared<BrokerRoot>(folder.absolute().parent())};
  }
  // The name is like orders-0.ID-delete. The root's checkpoints do not describe such a folder.
  const PartitionName former =
      PartitionName::of_folder(name.substr(0, name.rfind('.'))).value_or(PartitionName{name});
  return {former.topic, former.id, BrokerFolder(folder)};
}

TopicView view_of_path(const Path& path) {
  if (kind_of_path(path) == PathKind::log) {
    const BrokerPartitionPaths around = broker_paths_of(path.parent());
    return TopicView::of_broker({{around.topic, around.id, BrokerFolder::of_file(path)}});
  }
  const BrokerPartitionPaths paths = broker_paths_of(path);
  if (paths.root && exists(metadata_folder(path))) {
    const LogDirectory directory(paths.root->path());
    if (directory.kind() == DirectoryKind::ours) {
      TopicView view = TopicView::open(directory, paths.topic);
      view.partitions = {paths.id};
      return view;
    }
  }
  return TopicView::of_broker({paths});
}

}  // namespace bark
