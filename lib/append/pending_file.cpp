// The file holds a frame with the producer state, a frame that indexes the batches, and the
// batches.
#include "append/pending_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"
#include "codec/crc32c.hpp"
#include "codec/frame.hpp"
#include "fs/file.hpp"
#include "fs/folder.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

constexpr FrameKind producer_kind{"PROD", 1};
constexpr FrameKind batch_index_kind{"PEND", 1};
constexpr std::string_view pending_suffix = ".pending";
constexpr std::string_view retired_suffix = ".producer";
constexpr std::size_t max_producer_frame_bytes = 64 * kib;

std::string producer_frame(const PendingChunk& chunk) {
  const ProducerLedger& ledger = chunk.ledger;
  WireWriter wire;
  wire(chunk.end, ledger.destination, ledger.destination_id, ledger.producer_id);
  for (const auto& [partition, sequence] : ledger.next_sequences) wire(partition, sequence);
  return make_frame(producer_kind, wire.bytes());
}

// Returns the chunk without its batches.
std::optional<PendingChunk> decode_producer_frame(std::string_view bytes) {
  WireReader wire(open_frame(producer_kind, bytes).value_or(""));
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

std::optional<PendingChunk> read_producer_frame(const File& file) {
  return decode_producer_frame(
      file.read_at({}, std::min<std::size_t>(file.end().value, max_producer_frame_bytes)));
}

std::optional<ProducerLedger> read_producer(const Path& path) {
  const std::optional<File> file = File::open_if_exists(path, Access::read);
  std::optional<PendingChunk> chunk = file ? read_producer_frame(*file) : std::nullopt;
  return chunk ? std::optional(std::move(chunk->ledger)) : std::nullopt;
}

std::string batch_index_frame(const PendingChunk& chunk) {
  WireWriter wire;
  for (const auto& [partition, pending] : chunk.partitions) {
    for (const Batch& batch : pending.batches) {
      wire(partition, pending.synced, static_cast<std::uint32_t>(batch.bytes.size()),
           crc32c(batch.bytes.view()));
    }
  }
  return make_frame(batch_index_kind, wire.bytes());
}

bool decode_batches(std::string_view bytes, PendingChunk& chunk) {
  const std::optional<std::string_view> index = open_frame(batch_index_kind, bytes);
  if (!index) return false;
  WireReader batches(bytes.substr(make_frame(batch_index_kind, *index).size()));
  for (WireReader wire(*index); !wire.rest().empty();) {
    PartitionId partition = 0;
    std::uint32_t size = 0;
    std::uint32_t checksum = 0;
    wire(partition);
    PendingBatches& pending = chunk.partitions[partition];
    wire(pending.synced, size, checksum);
    const std::string_view batch = batches.take(size);
    if (!wire.ok() || batch.size() < batch_layout::records || crc32c(batch) != checksum) {
      return false;
    }
    pending.batches.push_back(Batch::copy_of(BatchView(batch)));
  }
  return true;
}

}  // namespace

PendingFile::PendingFile(const Path& folder, PartitionId partition)
    : path_(folder / format("{}{}", partition, pending_suffix)),
      retired_path_(folder / format("{}{}", partition, retired_suffix)) {}

void PendingFile::save(const PendingChunk& chunk) const {
  const Path draft = path_.with_suffix(".new");
  try {
    File file(draft, Access::overwrite);
    const std::string frames = producer_frame(chunk) + batch_index_frame(chunk);
    file.write_at({}, frames);
    FilePosition end{std::ssize(frames)};
    for (const auto& [partition, pending] : chunk.partitions) {
      for (const Batch& batch : pending.batches) {
        file.write_at(end, batch.bytes.view());
        end = end + std::ssize(batch.bytes.view());
      }
    }
    file.sync();
  } catch (const Error&) {
    path_.disk().remove(draft);  // The draft may be what filled the disk.
    throw;
  }
  rename_path(draft, path_);
  sync_folder(path_.parent());
}

std::optional<PendingChunk> PendingFile::load(std::optional<Offset> committed) const {
  const std::optional<std::string> bytes = read_file(path_);
  if (!bytes) return std::nullopt;
  if (std::optional<PendingChunk> chunk = decode_producer_frame(*bytes)) {
    const std::string_view rest = std::string_view(*bytes).substr(producer_frame(*chunk).size());
    if (decode_batches(rest, *chunk)) return chunk;
    chunk->partitions.clear();
    if (committed >= chunk->end) return chunk;
  }
  throw Error(ErrorKind::damaged,
              format("{} is unreadable, so a chunk of a pipe may be half stored", path_) +
                  hint(Hint::pending_chunk_damaged, path_.parent().parent().name()));
}

void PendingFile::retire(const PendingChunk& chunk) const {
  File(path_, Access::update).truncate({std::ssize(producer_frame(chunk))});
  rename_path(path_, retired_path_);
}

void PendingFile::remove_draft() const { remove_path(path_.with_suffix(".new")); }

std::optional<ProducerLedger> PendingFile::pending_producer() const { return read_producer(path_); }

std::optional<ProducerLedger> PendingFile::retired_producer() const {
  return read_producer(retired_path_);
}

std::vector<PartitionId> pending_partitions(const Path& folder) {
  std::vector<PartitionId> partitions;
  for (const std::string& name : list_folder(folder)) {
    if (!name.ends_with(pending_suffix)) continue;
    const auto number = to_integer(name.substr(0, name.size() - pending_suffix.size()));
    if (number >= 0 && number < max_partitions) {
      partitions.push_back(static_cast<PartitionId>(*number));
    }
  }
  std::ranges::sort(partitions);
  return partitions;
}

std::vector<FileWithRecords> files_with_records(const Path& folder) {
  std::vector<FileWithRecords> files;
  for (const std::string& name : list_folder(folder)) {
    const bool is_retired = name.ends_with(retired_suffix);
    if (!is_retired && name.find(pending_suffix) == std::string::npos) continue;
    const std::optional<File> file = File::open_if_exists(folder / name, Access::read);
    if (!file) continue;
    const std::optional<PendingChunk> chunk = read_producer_frame(*file);
    // A power cut can undo the truncation of a retired file, and yet keep its new name.
    if (is_retired && (!chunk || file->end().value == std::ssize(producer_frame(*chunk)))) continue;
    files.push_back(
        {file->path(), chunk ? std::optional(chunk->ledger.destination_id) : std::nullopt});
  }
  return files;
}

}  // namespace bark
