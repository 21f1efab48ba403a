#include "topic/log_directory.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/quote.hpp"
#include "base/suggest.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"
#include "segment/names.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

constexpr std::int64_t format_version = 1;

// Parses a line of the format file, such as "read 1".
std::optional<std::int64_t> parse_version_line(std::string_view line, std::string_view word) {
  const auto version = line.starts_with(word) ? to_integer(line.substr(word.size())) : std::nullopt;
  return version >= 1 ? version : std::nullopt;
}

void refuse_network_filesystem(const Path& directory) {
  const char* allowed = std::getenv("BARK_ALLOW_NETWORK_FS");
  if (allowed != nullptr && std::string_view(allowed) == "1") return;
  Path existing = directory;
  while (!exists(existing) && existing.parent() != existing) existing = existing.parent();
  const std::optional<SharedFilesystem> shared = existing.disk().shared_filesystem(existing);
  if (shared && shared->is_refused) {
    fail(ErrorKind::failure,
         "cannot write to {}: it is on {}, where locks and syncs cannot be relied on; use a local "
         "disk, or set BARK_ALLOW_NETWORK_FS=1 to take the risk",
         directory, shared->name);
  }
}

bool holds_segments(const Path& folder) {
  std::vector<std::string> names;  // stays empty for a file or an unreadable folder
  folder.disk().list(folder, names);
  return std::ranges::any_of(
      names, [](const std::string& name) { return segment_base(name, ".log").has_value(); });
}

}  // namespace

LogDirectory::LogDirectory(Path path, NewDirectory if_new)
    : path_(std::move(path)), if_new_(if_new) {
  static_cast<void>(kind());
}

DirectoryKind LogDirectory::kind() const {
  if (kind_ != DirectoryKind::unused) return kind_;
  const std::optional<FileStatus> status = status_of(path_);
  if (!status) return kind_;
  if (!status->is_folder) fail(ErrorKind::failure, "{} is not a directory", path_);
  if (exists(path_ / "meta.properties")) return kind_ = DirectoryKind::foreign;
  if (read_format()) return kind_ = DirectoryKind::ours;
  // Another process may be creating the first topic right now. It creates .bark/ before any
  // partition, so .bark/ is checked last.
  if (looks_foreign() && !exists(metadata_folder())) return kind_ = DirectoryKind::foreign;
  if (!exists(metadata_folder() / "topics")) return kind_;
  if (read_format()) return kind_ = DirectoryKind::ours;
  fail(ErrorKind::damaged, "{} is missing; restore it from a backup", metadata_folder() / "format");
}

bool LogDirectory::read_format() const {
  const Path file = metadata_folder() / "format";
  const std::optional<std::string> text = read_file(file);
  if (!text) return false;
  std::vector<std::string_view> lines = split(*text, '\n');
  lines.resize(2);
  const std::optional<std::int64_t> to_read = parse_version_line(lines[0], "read ");
  const std::optional<std::int64_t> to_write = parse_version_line(lines[1], "write ");
  if (!to_read || !to_write) {
    fail(ErrorKind::damaged, "{} is unreadable; restore it from a backup", file);
  }
  if (*to_read > format_version) {
    fail(ErrorCode::format_too_new,
         "cannot read {}: it has format {}, and this bark knows {}; upgrade bark", path_, *to_read,
         format_version);
  }
  version_to_write_ = *to_write;
  return true;
}

bool LogDirectory::looks_foreign() const {
  return std::ranges::any_of(list_folder(path_), [&](const std::string& name) {
    return PartitionName::of_folder(name) && holds_segments(path_ / name);
  });
}

Path LogDirectory::topic_folder(std::string_view name) const {
  check_name("topic", name);
  return metadata_folder() / "topics" / name;
}

std::vector<std::string> LogDirectory::topic_folder_names() const {
  std::vector<std::string> names = list_folder(metadata_folder() / "topics");
  std::erase_if(names, [](const std::string& name) { return !is_valid_name(name); });
  return names;
}

void LogDirectory::check_writable() const {
  if (kind() == DirectoryKind::foreign) {
    throw Error(
        ErrorCode::read_only,
        format("cannot write to {}: it is a Kafka broker's directory, which bark only reads",
               path_) +
            hint(Hint::broker_directory_is_read_only));
  }
  if (version_to_write_ > format_version) {
    fail(ErrorCode::format_too_new,
         "cannot write to {}: that takes format {}, and this bark knows {}; upgrade bark", path_,
         version_to_write_, format_version);
  }
  refuse_network_filesystem(path_);
}

void LogDirectory::warn_if_locks_are_not_shared() const {
  if (warned_of_locks_ || kind() == DirectoryKind::foreign) return;
  const std::optional<SharedFilesystem> shared = path_.disk().shared_filesystem(path_);
  if (!shared || shared->is_refused) return;
  warned_of_locks_ = true;
  reporter().warn(
      format("{} is on {}, where locks may not be shared between mounts; only one mount may write "
             "to it, or records can be lost",
             path_, shared->name));
}

FileLock LogDirectory::lock_topics() const {
  check_writable();
  if (kind_ == DirectoryKind::unused) {
    make_own_folders_durably(path_, if_new_ == NewDirectory::private_to_user ? 0700 : 0777);
    make_folder_by_umask(metadata_folder());
    sync_folder(path_);
  }
  static_cast<void>(File::ensure_lock_file(topics_lock()));
  FileLock lock = FileLock::acquire(topics_lock(), context().lock_timeout);
  if (kind() == DirectoryKind::unused) {
    replace_file(metadata_folder() / "format", format("read {0}\nwrite {0}\n", format_version));
  }
  return lock;
}

Error no_such_topic(std::string_view topic, std::string_view location,
                    const std::vector<std::string>& names) {
  std::string advice = did_you_mean(topic, names);
  if (advice.empty()) advice = names.empty() ? ", which has no topics" : "";
  return {ErrorCode::unknown_topic, format("no topic {} in {}{}", quote(topic), location, advice)};
}

Error no_such_partition(std::string_view topic, PartitionId id, PartitionId count) {
  if (id >= 0 && id < count) {
    return {ErrorCode::unknown_partition,
            format("no partition {} of {} here; another broker may have it", id, quote(topic))};
  }
  return {ErrorCode::unknown_partition,
          format("no partition {} in {}, which has {}", id, quote(topic),
                 count == 1 ? "only partition 0" : format("partitions 0 to {}", count - 1))};
}

Error no_such_partition_in_new_topic(std::string_view topic, std::string_view location,
                                     PartitionId id) {
  return {ErrorCode::unknown_topic,
          format("no topic {} in {}, and a new one would have no partition {}", quote(topic),
                 location, id) +
              hint(Hint::new_topic_too_small)};
}

}  // namespace bark
