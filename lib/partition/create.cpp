#include "partition/create.hpp"

#include "fs/folder.hpp"
#include "partition/end_checkpoint.hpp"
#include "partition/log_end.hpp"
#include "partition/state.hpp"

namespace bark {

void create_partition(const PartitionPaths& place, const PartitionPaths* sibling) {
  Path segment_model;
  if (sibling != nullptr) {
    make_folder(place.folder, sibling->folder);
    make_folder(metadata_folder(place.folder), metadata_folder(sibling->folder));
    segment_model =
        log_path(sibling->folder, load_head(*sibling).value_or(EndCheckpoint{}).segment);
  } else {
    make_folder_by_umask(place.folder);
    make_folder(metadata_folder(place.folder));
  }
  const File segment(log_path(place.folder, Offset{0}), Access::create, segment_model);
  const File append_lock = File::ensure_lock_file(place.append_lock());
  const File maintain_lock = File::ensure_lock_file(place.maintain_lock());

  EndCheckpoint head{.topic_id = place.topic_id};
  head.begin_segment(Offset{0});
  File head_file(place.head(), Access::create, sibling != nullptr ? sibling->head() : Path());
  write_head_durably(head_file, head);
  save_state(place, {.topic_id = place.topic_id});  // syncs the names beside it too
  sync_folder(place.folder);
}

}  // namespace bark
