#include "partition/create.hpp"

#include "fs/folder.hpp"
#include "partition/end_checkpoint.hpp"
#include "partition/log_end.hpp"
#include "partition/state.hpp"

namespace bark {

void create_partition(const PartitionPaths& paths, const PartitionPaths* sibling) {
  Path segment_model;
  if (sibling != nullptr) {
    make_folder(paths.folder, sibling->folder);
    make_folder(metadata_folder(paths.folder), metadata_folder(sibling->folder));
    segment_model =
        log_path(sibling->folder, load_head(*sibling).value_or(EndCheckpoint{}).segment);
  } else {
    make_folder_by_umask(paths.folder);
    make_folder(metadata_folder(paths.folder));
  }
  const File segment(log_path(paths.folder, Offset{0}), Access::create, segment_model);
  const File append_lock = File::ensure_lock_file(paths.append_lock());
  const File maintain_lock = File::ensure_lock_file(paths.maintain_lock());

  EndCheckpoint checkpoint{.topic_id = paths.topic_id};
  checkpoint.begin_segment(Offset{0}, paths.context().now());
  File checkpoint_file(paths.head(), Access::create, sibling != nullptr ? sibling->head() : Path());
  write_head_durably(checkpoint_file, checkpoint);
  save_state(paths, {.topic_id = paths.topic_id});  // also syncs the metadata folder
  sync_folder(paths.folder);
}

}  // namespace bark
