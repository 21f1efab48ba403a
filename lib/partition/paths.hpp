#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "fs/context.hpp"
#include "segment/names.hpp"

namespace bark {

// Which partition of ours is meant, and where its files are.
struct PartitionPaths {
  Path folder;
  std::string topic;
  std::string topic_id;  // tells the topic from a later one of the same name
  PartitionId id = 0;
  // Asked when a file is missing, to tell a deleted topic from a damaged one.
  std::function<bool()> topic_exists;
  // An empty file that is made when a sync fails, so that the topic's next writer knows to look at
  // every partition. It is only a hint, and the path may be empty.
  Path failed_sync_marker;

  [[nodiscard]] const Context& context() const { return folder.context(); }
  [[nodiscard]] Reporter& reporter() const { return context().reporter; }
  [[nodiscard]] Path head() const { return metadata_folder(folder) / "head"; }
  [[nodiscard]] Path state() const { return metadata_folder(folder) / "state"; }
  [[nodiscard]] Path append_lock() const { return metadata_folder(folder) / "append.lock"; }
  [[nodiscard]] Path maintain_lock() const { return metadata_folder(folder) / "maintain.lock"; }
  [[nodiscard]] Path quarantine() const { return metadata_folder(folder) / "quarantine"; }
  // An empty file that is there before the first batch with a producer id is.
  [[nodiscard]] Path producer_id_marker() const { return metadata_folder(folder) / "stamped"; }
  // In a mirror's copy: it exists once the partition was started, and holds a MirrorCheckpoint.
  [[nodiscard]] Path started_marker() const { return metadata_folder(folder) / "started"; }

  [[nodiscard]] Error deleted() const {
    return {ErrorCode::unknown_topic,
            format("topic {} was deleted from {} while in use", quote(topic), folder.parent())};
  }
  // Adds the way out to a message about damage.
  [[nodiscard]] Error with_remedy(const Error& error) const {
    if (error.kind() != ErrorKind::damaged || error.message().ends_with(Hint::partition_damaged))
      return error;
    return {ErrorKind::damaged, error.message() + hint(Hint::partition_damaged, topic)};
  }
};

}  // namespace bark
