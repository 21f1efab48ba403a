#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "fs/file_lock.hpp"

namespace bark {

enum class DirectoryKind {
  unused,  // missing, or with no log in it yet
  ours,
  foreign,  // a broker's, or a copy of one: never written to
};

// The mode with which a missing log directory, and any missing folder above it, is made.
enum class NewDirectory { by_umask, private_to_user };

// A directory of topics. Opening it writes nothing. It works in the Context of its path.
class LogDirectory {
 public:
  // Throws if it is in a format too new to read.
  explicit LogDirectory(Path path, NewDirectory if_new = NewDirectory::by_umask);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const Context& context() const { return path_.context(); }
  [[nodiscard]] Duration lock_timeout() const { return context().lock_timeout; }
  [[nodiscard]] Reporter& reporter() const { return context().reporter; }
  // An unused directory is looked at again each time.
  [[nodiscard]] DirectoryKind kind() const;

  [[nodiscard]] Path metadata_folder() const { return path_ / ".bark"; }
  [[nodiscard]] Path topic_folder(std::string_view name) const;

  // Of a directory of ours, sorted. One that is being made or deleted may be among them.
  [[nodiscard]] std::vector<std::string> topic_folder_names() const;

  // Throws if it is foreign, on a network filesystem, or in a format too new to write. Every
  // command calls this before it writes, if only by way of lock_topics().
  void check_writable() const;
  // Warns, once, if it is on FUSE, Ceph or another filesystem where two mounts may not see each
  // other's locks. A broker's directory gets no warning.
  void warn_if_locks_are_not_shared() const;
  // Makes the directory if need be, and keeps other changes of topics out.
  [[nodiscard]] FileLock lock_topics() const;

 private:
  [[nodiscard]] bool read_format() const;
  [[nodiscard]] bool looks_foreign() const;

  Path path_;
  NewDirectory if_new_;
  mutable bool warned_of_locks_ = false;
  mutable DirectoryKind kind_ = DirectoryKind::unused;
  mutable std::int64_t version_to_write_ = 0;
};

// The ErrorKind::not_found for a topic, with the nearest of `names`. `place` is a directory or
// cluster.
[[nodiscard]] Error no_such_topic(std::string_view topic, std::string_view place,
                                  const std::vector<std::string>& names);
[[nodiscard]] Error no_such_partition(std::string_view topic, PartitionId id, PartitionId count);

// For a missing topic that a sink may create, but with too few partitions to have `id`.
[[nodiscard]] Error no_such_partition_in_new_topic(std::string_view topic, std::string_view place,
                                                   PartitionId id);

}  // namespace bark
