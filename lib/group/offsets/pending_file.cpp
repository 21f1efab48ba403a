// A chunk's file holds a frame with the producer state, a frame that indexes the batches, and the
// batches.
#include "group/offsets/pending_file.hpp"

#include <algorithm>
#include <utility>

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
constexpr FrameKind fence_kind{"PROD", 2};
constexpr FrameKind batch_index_kind{"PEND", 1};
constexpr std::string_view pending_suffix = ".pending";
constexpr std::string_view retired_suffix = ".producer";
constexpr std::size_t max_producer_frame_bytes = 64 * kib;

struct ProducerFrame {
  PendingChunk chunk;  // without its batches
  std::size_t size = 0;
};

bool is_fence_frame(std::string_view bytes) { return bytes == make_frame(fence_kind, ""); }

std::optional<ProducerFrame> decode_producer_frame(std::string_view bytes) {
  const std::string_view payload = open_frame(producer_kind, bytes).value_or("");
  WireReader wire(payload);
  PendingChunk chunk;
  wire(chunk.end, chunk.destination, chunk.destination_id, chunk.producer_id);
  if (!wire.ok() || !is_valid_name(chunk.destination)) return std::nullopt;
  return ProducerFrame{std::move(chunk), make_frame(producer_kind, payload).size()};
}

std::string read_start(const File& file) {
  return file.read_at({}, std::min<std::size_t>(file.end().value, max_producer_frame_bytes));
}

std::string read_start(const Path& path) {
  const std::optional<File> file = File::open_if_exists(path, Access::read);
  return file ? read_start(*file) : "";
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

void PendingFile::save_fence() const { replace_file(path_, make_frame(fence_kind, "")); }

bool PendingFile::is_fence() const { return is_fence_frame(read_start(path_)); }

std::optional<PendingChunk> PendingFile::load(std::optional<Offset> committed) const {
  const std::optional<std::string> bytes = read_file(path_);
  if (!bytes || is_fence_frame(*bytes)) return std::nullopt;
  if (std::optional<ProducerFrame> frame = decode_producer_frame(*bytes)) {
    PendingChunk& chunk = frame->chunk;
    if (decode_batches(std::string_view(*bytes).substr(frame->size), chunk))
      return std::move(chunk);
    chunk.partitions.clear();
    if (committed >= chunk.end) return std::move(chunk);
  }
  throw Error(ErrorKind::damaged,
              format("{} is unreadable, so a chunk of a pipe may be half stored", path_) +
                  hint(Hint::pending_chunk_damaged, path_.parent().parent().name()));
}

std::optional<PendingChunk> PendingFile::peek() const {
  const std::string bytes = read_start(path_);
  std::optional<ProducerFrame> frame =
      is_fence_frame(bytes) ? std::nullopt : decode_producer_frame(bytes);
  return frame ? std::optional(std::move(frame->chunk)) : std::nullopt;
}

void PendingFile::retire() const {
  File file(path_, Access::update);
  const std::optional<ProducerFrame> frame = decode_producer_frame(read_start(file));
  if (frame) file.truncate({static_cast<std::int64_t>(frame->size)});
  rename_path(path_, retired_path_);
}

void PendingFile::remove_draft() const { remove_path(path_.with_suffix(".new")); }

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
    const std::string bytes = read_start(*file);
    if (bytes.size() <= make_frame(fence_kind, "").size()) continue;  // too short for a record
    const std::optional<ProducerFrame> frame = decode_producer_frame(bytes);
    // A power cut can undo the truncation of a retired file, and yet keep its new name.
    if (is_retired && (!frame || std::cmp_equal(file->end().value, frame->size))) continue;
    files.push_back(
        {file->path(), frame ? std::optional(frame->chunk.destination_id) : std::nullopt});
  }
  return files;
}

}  // namespace bark
