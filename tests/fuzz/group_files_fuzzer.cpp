// Any bytes as a group's offsets file and as a pipe's pending file: each is refused as damaged, or
// reads the same after it is written again. The bytes are tried bare and inside intact frames,
// whose checksums no fuzzer can guess.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "codec/frame.hpp"
#include "fs/folder.hpp"
#include "group/offsets/offset_file.hpp"
#include "partition/slots.hpp"
#include "support/format_one.hpp"
#include "support/simulated_disk.hpp"

namespace bark {
namespace {

template <class Read>
void allow_refusal(Read read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged && error.code() != ErrorCode::format_too_new) {
      std::abort();
    }
  }
}

// Writes `bytes` over a valid file of two partitions.
void try_offsets(FilePosition at, std::string_view bytes) {
  const Path path = simulated_path("/bark/offsets");
  OffsetFile::create(path, "t", 2);
  File(path, Access::update).write_at(at, bytes);
  allow_refusal([&] {
    OffsetFile file(path, Access::update);
    const std::optional<Offset> offset = file.offset(0);
    if (!offset) return;
    file.write({{0, *offset}}, Timestamp{1});
    if (file.offset(0) != offset) std::abort();
  });
  remove_path(path);
}

void try_pending(std::string_view bytes) {
  const PendingFile file(simulated_path("/bark"), 0);
  File(file.path(), Access::overwrite).write_at({}, bytes);
  allow_refusal([&] {
    const std::optional<PendingChunk> chunk = file.load(std::nullopt);
    if (!chunk && file.is_fence()) return;
    if (!chunk) std::abort();
    save_old_chunk(file, *chunk);
    const std::optional<PendingChunk> again = file.load(std::nullopt);
    if (!again || again->end != chunk->end ||
        again->partitions.size() != chunk->partitions.size() ||
        again->producer_id != chunk->producer_id) {
      std::abort();
    }
  });
}

// The first two bytes are the sizes of a pending file's two frames, and its batches follow them.
std::string as_pending_file(std::string_view bytes) {
  if (bytes.size() < 2) return {};
  std::string_view rest = bytes.substr(2);
  const auto take = [&](char size) {
    const std::string_view part = rest.substr(0, static_cast<unsigned char>(size));
    rest.remove_prefix(part.size());
    return part;
  };
  std::string file = make_frame({"PROD", 1}, take(bytes[0]));
  file += make_frame({"PEND", 1}, take(bytes[1]));
  return file.append(rest);
}

}  // namespace
}  // namespace bark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  const SimulatedDisk disk;
  make_folder(simulated_path("/bark"));
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::string_view slot = bytes.substr(0, slot_bytes / 2);
  try_offsets({}, bytes);
  try_offsets({}, make_frame({"GRUP", 1}, slot));
  try_offsets({2 * slot_bytes}, make_frame({"OFFS", 1}, slot));
  try_pending(bytes);
  try_pending(as_pending_file(bytes));
  return 0;
}
