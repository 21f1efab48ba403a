#include "jobs/mirror/checkpoint.hpp"

#include "base/wire.hpp"
#include "codec/frame.hpp"
#include "fs/file.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

constexpr FrameKind mirror_checkpoint_kind{"MIRR", 1};

}  // namespace

bool is_marked_as_started(const PartitionPaths& copy) { return exists(copy.started_marker()); }

void mark_as_started(const PartitionPaths& copy) {
  File(copy.started_marker(), Access::ensure).sync();
  sync_folder(metadata_folder(copy.folder));
}

std::optional<MirrorCheckpoint> load_mirror_checkpoint(const PartitionPaths& copy) {
  const std::string bytes = read_file(copy.started_marker()).value_or("");
  WireReader wire(open_frame(mirror_checkpoint_kind, bytes).value_or(""));
  MirrorCheckpoint checkpoint;
  wire(checkpoint.source, checkpoint.end);
  return wire.ok() ? std::optional(checkpoint) : std::nullopt;
}

void save_mirror_checkpoint(const PartitionPaths& copy, const MirrorCheckpoint& checkpoint) {
  WireWriter wire;
  wire(checkpoint.source, checkpoint.end);
  File(copy.started_marker(), Access::ensure)
      .write_at({0}, make_frame(mirror_checkpoint_kind, wire.bytes()));
}

}  // namespace bark
