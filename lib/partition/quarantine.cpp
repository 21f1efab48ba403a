#include "partition/quarantine.hpp"

#include "base/limits.hpp"
#include "codec/crc32c.hpp"
#include "fs/folder.hpp"

namespace bark {

Path quarantine_bytes(const PartitionPaths& paths, const File& segment, Range<FilePosition> range) {
  std::uint32_t crc = 0;
  for (FilePosition at = range.begin; at < range.end; at = at + mib) {
    crc = crc32c(segment.read_at(at, std::min(range.end - at, mib)), crc);
  }
  make_folders_durably(paths.quarantine());
  Path path =
      paths.quarantine() / format("{}.at-{}.{:08x}", segment.path().name(), range.begin, crc);
  File copy(path, Access::ensure, segment.path());
  copy_bytes(segment, range, copy, {});
  copy.sync();
  sync_folder(paths.quarantine());
  return path;
}

}  // namespace bark
