#include "partition/quarantine.hpp"

#include "base/limits.hpp"
#include "fs/folder.hpp"
#include "segment/batch_scanner.hpp"

namespace bark {

Path quarantine_bytes(const PartitionPaths& paths, const ByteSource& segment,
                      Range<FilePosition> range) {
  const std::uint32_t crc = crc32c_of(segment, range).value_or(0);
  make_folders_durably(paths.quarantine());
  Path path =
      paths.quarantine() / format("{}.at-{}.{:08x}", segment.path().name(), range.begin, crc);
  File copy(path, Access::ensure, segment.path());
  for (FilePosition at = range.begin; at < range.end; at = at + mib) {
    const std::int64_t size = std::min(range.end - at, mib);
    const std::string piece = segment.read_at(at, size);
    if (std::ssize(piece) != size)
      fail(ErrorKind::failure, "cannot copy {}: it ends before byte {}", segment.path(), range.end);
    copy.write_at({at - range.begin}, piece);
  }
  copy.sync();
  sync_folder(paths.quarantine());
  return path;
}

}  // namespace bark
