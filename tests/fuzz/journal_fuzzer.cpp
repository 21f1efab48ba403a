// Any bytes as a journal entry, a manifest, an input's position and a partition's transaction
// files: each is read or refused as damaged. The bytes are tried bare and inside an intact frame.
#include <cstdint>
#include <cstdlib>

#include "codec/frame.hpp"
#include "fs/folder.hpp"
#include "journal/entry.hpp"
#include "journal/input_position.hpp"
#include "partition/producer_table.hpp"
#include "support/actors.hpp"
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

void try_manifest(std::string_view bytes) {
  const std::optional<Manifest> manifest = decode_manifest(make_frame({"MNFT", 1}, bytes));
  if (manifest && !decode_manifest(encode_manifest(*manifest))) std::abort();
}

// The first byte says where the rest overwrites a valid entry.
void try_entry(const Topic& topic, std::string_view bytes) {
  prepare_journal(topic.directory());
  BatchBuilder builder;
  builder.add({.value = "v"});
  EntryDraft draft({journal_folder(topic.directory().path()), 1}, {});
  draft.add(0, builder.finish({}));
  const EntryName name =
      draft.decide({.parts = {{.topic = TopicRef::of(topic), .records = 1}}}).name();
  File(name.path(), Access::update)
      .write_at({static_cast<unsigned char>(bytes[0])}, bytes.substr(1));
  allow_refusal([&] {
    JournalEntry entry = JournalEntry::open(name, Access::update).value();
    const bool is_intact = entry.has_intact_batches();
    entry.for_each_batch(0, 0, [&](const Batch&) {
      if (!is_intact) std::abort();
    });
  });
}

void try_small_files(const Topic& topic, std::string_view bytes) {
  const PartitionPaths paths = topic.paths(0);
  replace_file(paths.aborted(), make_frame({"ABRT", 1}, bytes));
  if (const auto index = AbortedIndex::load(paths, {.transactions = TransactionState{}})) {
    static_cast<void>(index->spans_within({{}, Offset::max()}));
  }
  replace_file(paths.producers(), make_frame({"PRDS", 1}, bytes));
  ProducerTable::load(paths).save(paths);
  const InputPosition position(topic, "once-1");
  position.save("");
  replace_file(position.path(), make_frame({"INPT", 1}, bytes));
  allow_refusal([&] { static_cast<void>(position.load()); });
}

}  // namespace
}  // namespace bark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  if (size == 0) return 0;
  const SimulatedDisk disk;
  const Topic topic = make_topic("t");
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try_manifest(bytes);
  try_entry(topic, bytes);
  try_small_files(topic, bytes);
  return 0;
}
