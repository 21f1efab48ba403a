// Any bytes as a head, a state, a summary and a topic.json: each is refused, or reads the same
// after it is written again. They are tried bare and under a right checksum, which no fuzzer can
// guess.
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/wire.hpp"
#include "codec/crc32c.hpp"
#include "os/folder.hpp"
#include "partition/head.hpp"
#include "partition/slots.hpp"
#include "partition/state.hpp"
#include "segment/segment_check.hpp"
#include "segment/summary.hpp"
#include "support/simulated_disk.hpp"
#include "topic/topic_file.hpp"

namespace bark {
namespace {

void try_head(std::string_view bytes) {
  File file(Path("/head"), Access::overwrite);
  file.write_at({}, bytes);
  std::optional<Head> head = read_head(file);
  if (!head) return;
  head->sequence = 0;
  file.truncate({});
  write_head(file, *head);
  if (read_head(file).value_or(Head{}).written.end != head->written.end) std::abort();
}

void try_state(std::string_view bytes) {
  const std::optional<PartitionState> state = decode_state(bytes);
  if (!state) return;
  const PartitionPlace place{.folder = Path("/"), .topic_id = state->topic_id};
  save_state(place, *state);
  const PartitionState again = load_state(place);
  if (again.lost != state->lost || again.next_sequences != state->next_sequences) std::abort();
}

// Of an empty segment, so every row that is intact is wrong.
void try_summary(std::string_view bytes) {
  const File log(log_path(Path("/"), {}), Access::overwrite);
  File summary(summary_path(Path("/"), {}), Access::overwrite);
  summary.write_at({}, bytes);
  WireReader wire(bytes);
  SummaryRow row;
  wire_point(wire, row.end);
  if (wire.ok()) write_rows(summary, {}, 0, {&row, 1});
  const std::optional<SummaryRow> read = read_row(summary, {}, 0);
  if (read && (*read != row || check_segment({Path("/")}, 1).is_sound())) std::abort();
}

void try_topic_file(std::string_view text) {
  try {
    const TopicFile file = decode_topic_file(text, Path("/t/topic.json"));
    if (decode_topic_file(encode_topic_file(file), {}) != file) std::abort();
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged && error.fault() != Fault::failure) std::abort();
  }
}

void try_all(std::string_view bytes) {
  try_head(make_frame({"HEAD", 1}, bytes.substr(0, slot_bytes / 2)));
  try_state(make_frame({"STAT", 1}, bytes));
  try_summary(bytes);
  try_topic_file(bytes);
  nlohmann::json content = nlohmann::json::parse(bytes.substr(0, 512), nullptr, false);
  if (content.is_object()) {
    content.erase("crc32c");
    const std::uint32_t checksum = crc32c(content.dump());
    content["crc32c"] = checksum;
    try_topic_file(content.dump());
  }
  try_head(bytes);
  try_state(bytes);
}

}  // namespace
}  // namespace bark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  const SimulatedDisk disk;
  make_folder(Path("/bark"));
  try {
    try_all({reinterpret_cast<const char*>(data), size});
  } catch (const Error& error) {
    if (!std::string_view(error.what()).ends_with("upgrade bark")) std::abort();
  }
  return 0;
}
