#include "group/offsets/pending.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "codec/crc32c.hpp"
#include "codec/frame.hpp"
#include "fs/folder.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

// The file is a frame with the ledger, a frame with the lanes, and then the batches.
constexpr FrameKind ledger_kind{"PROD", 1};
constexpr FrameKind lanes_kind{"PEND", 1};
constexpr std::string_view pending_suffix = ".pending";
constexpr std::string_view ledger_suffix = ".producer";
constexpr std::size_t most_ledger_bytes = 64 * kib;

Path draft_of(const Path& pending) { return pending.with_suffix(".new"); }

std::string ledger_frame(const PendingChunk& chunk) {
  const ProducerLedger& ledger = chunk.ledger;
  WireWriter wire;
  wire(chunk.end, ledger.destination, ledger.destination_id, ledger.producer_id);
  for (const auto& [partition, sequence] : ledger.next_sequences) wire(partition, sequence);
  return make_frame(ledger_kind, wire.bytes());
}

// A chunk with no lanes.
std::optional<PendingChunk> decode_ledger(std::string_view bytes) {
  WireReader wire(open_frame(ledger_kind, bytes).value_or(""));
  PendingChunk chunk;
  ProducerLedger& ledger = chunk.ledger;
  wire(chunk.end, ledger.destination, ledger.destination_id, ledger.producer_id);
  while (wire.ok() && !wire.rest().empty()) {
    PartitionId partition = 0;
    wire(partition);
    wire(ledger.next_sequences[partition]);
  }
  if (!wire.ok() || !is_valid_name(ledger.destination)) return std::nullopt;
  return chunk;
}

std::optional<PendingChunk> read_ledger(const File& file) {
  return decode_ledger(
      file.read_at({}, std::min<std::size_t>(file.end().value, most_ledger_bytes)));
}

std::string lanes_frame(const PendingChunk& chunk) {
  WireWriter wire;
  for (const auto& [partition, lane] : chunk.lanes) {
    for (const Batch& batch : lane.batches) {
      wire(partition, lane.synced, static_cast<std::uint32_t>(batch.bytes.size()),
           crc32c(batch.bytes.view()));
    }
  }
  return make_frame(lanes_kind, wire.bytes());
}

bool decode_lanes(std::string_view bytes, PendingChunk& chunk) {
  const std::optional<std::string_view> payload = open_frame(lanes_kind, bytes);
  if (!payload) return false;
  WireReader batches(bytes.substr(make_frame(lanes_kind, *payload).size()));
  for (WireReader wire(*payload); !wire.rest().empty();) {
    PartitionId partition = 0;
    Offset synced;
    std::uint32_t size = 0;
    std::uint32_t checksum = 0;
    wire(partition, synced, size, checksum);
    const std::string_view batch = batches.take(size);
    if (!wire.ok() || batch.size() < batch_layout::records || crc32c(batch) != checksum) {
      return false;
    }
    chunk.lanes[partition].synced = synced;
    chunk.lanes[partition].batches.push_back(Batch::copy_of(BatchView(batch)));
  }
  return true;
}

}  // namespace

PendingFile::PendingFile(const Path& topic_folder, PartitionId partition)
    : path_(topic_folder / format("{}{}", partition, pending_suffix)),
      ledger_path_(topic_folder / format("{}{}", partition, ledger_suffix)) {}

void PendingFile::save(const PendingChunk& chunk) const {
  try {
    File file(draft_of(path_), Access::overwrite);
    const std::string frames = ledger_frame(chunk) + lanes_frame(chunk);
    file.write_at({}, frames);
    FilePosition end{std::ssize(frames)};
    for (const auto& [partition, lane] : chunk.lanes) {
      for (const Batch& batch : lane.batches) {
        file.write_at(end, batch.bytes.view());
        end = end + std::ssize(batch.bytes.view());
      }
    }
    file.sync();
  } catch (const Error&) {
    path_.disk().remove(draft_of(path_));  // it may be what filled the disk
    throw;
  }
  rename_path(draft_of(path_), path_);
  sync_folder(path_.parent());
}

std::optional<PendingChunk> PendingFile::load(std::optional<Offset> committed) const {
  const std::optional<std::string> bytes = read_file(path_);
  if (!bytes) return std::nullopt;
  if (std::optional<PendingChunk> chunk = decode_ledger(*bytes)) {
    const std::string_view rest = std::string_view(*bytes).substr(ledger_frame(*chunk).size());
    if (decode_lanes(rest, *chunk)) return chunk;
    chunk->lanes.clear();
    if (committed >= chunk->end) return chunk;
  }
  throw Error(ErrorKind::damaged,
              format("{} is unreadable, so a chunk of a pipe may be half stored", path_) +
                  hint(Hint::pending_chunk_damaged, path_.parent().parent().name()));
}

void PendingFile::retire(const PendingChunk& chunk) const {
  File(path_, Access::update).truncate({std::ssize(ledger_frame(chunk))});
  rename_path(path_, ledger_path_);
}

void PendingFile::clear_draft() const { remove_path(draft_of(path_)); }

std::optional<ProducerLedger> PendingFile::last_ledger() const {
  const std::optional<File> file = File::open_if_exists(ledger_path_, Access::read);
  std::optional<PendingChunk> chunk = file ? read_ledger(*file) : std::nullopt;
  return chunk ? std::optional(std::move(chunk->ledger)) : std::nullopt;
}

std::optional<std::string> PendingFile::destination_id() const {
  const std::optional<File> file = File::open_if_exists(path_, Access::read);
  const std::optional<PendingChunk> chunk = file ? read_ledger(*file) : std::nullopt;
  return chunk ? std::optional(chunk->ledger.destination_id) : std::nullopt;
}

std::vector<PartitionId> pending_partitions(const Path& topic_folder) {
  std::vector<PartitionId> partitions;
  for (const std::string& name : list_folder(topic_folder)) {
    if (!name.ends_with(pending_suffix)) continue;
    const auto number = to_integer(name.substr(0, name.size() - pending_suffix.size()));
    if (number && *number >= 0 && *number < max_partitions) {
      partitions.push_back(static_cast<PartitionId>(*number));
    }
  }
  std::ranges::sort(partitions);
  return partitions;
}

void refuse_if_pending(const Group& group, const Path& topic_folder, PartitionId partition) {
  const PendingFile file(topic_folder, partition);
  if (!exists(file.path())) return;
  throw Error(ErrorKind::failure, format("cannot move group {}: a pipe has left a chunk pending in "
                                         "{}; run that pipe again to finish it",
                                         quote(group.name()), file.path()) +
                                      hint(Hint::chunk_pending, group.name()));
}

PendingIndex::PendingIndex(const LogDirectory& directory) {
  for (const Group& group : Group::all_in(directory)) {
    for (const Path& folder : group.topic_folders()) {
      for (const std::string& name : list_folder(folder)) add(folder, name);
    }
  }
}

void PendingIndex::add(const Path& topic_folder, const std::string& name) {
  const bool is_retired = name.ends_with(ledger_suffix);
  if (!is_retired && name.find(pending_suffix) == std::string::npos) return;
  const std::optional<File> file = File::open_if_exists(topic_folder / name, Access::read);
  if (!file) return;
  const std::optional<PendingChunk> chunk = read_ledger(*file);
  // A power cut can undo the cutting down of a file, and keep its new name.
  if (is_retired && (!chunk || file->end().value == std::ssize(ledger_frame(*chunk)))) return;
  if (!chunk) return unreadable_.push_back(file->path());
  by_topic_id_[std::string(topic_folder.name())].push_back(file->path());
  by_topic_id_[chunk->ledger.destination_id].push_back(file->path());
}

std::vector<Path> PendingIndex::files_for(const std::string& topic_id) const {
  std::vector<Path> files = unreadable_;
  if (const auto found = by_topic_id_.find(topic_id); found != by_topic_id_.end()) {
    files.insert(files.end(), found->second.begin(), found->second.end());
  }
  return files;
}

}  // namespace bark
