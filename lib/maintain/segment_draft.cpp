#include "maintain/segment_draft.hpp"

#include "base/limits.hpp"
#include "fs/folder.hpp"
#include "record/batch_builder.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

constexpr std::size_t draft_write_bytes = 64 * kib;
constexpr std::int64_t draft_writeback_bytes = 8 * mib;

}  // namespace

// In the archive, a draft that a killed job has left may still be there.
SegmentDraft::SegmentDraft(SegmentName name, const Path& model)
    : name_(std::move(name)),
      file_(metadata_folder(name_.folder) / segment_name(name_.base, draft_suffix),
            Access::overwrite, model.empty() ? log_path(name_.folder, name_.base) : model),
      progress_(SegmentProgress::empty(name_.base)) {}

// If this fails, a later job removes the file.
SegmentDraft::~SegmentDraft() { file_.path().disk().remove(file_.path()); }

void SegmentDraft::add(BatchView batch, const Tally& tally) {
  if (batch.base_offset() != end().offset) {
    fail(ErrorKind::failure, "cannot write {}: a batch at offset {} does not follow offset {}",
         file_.path(), batch.base_offset(), end().offset);
  }
  if (const std::optional<SummaryRow> row = progress_.add(batch, tally)) rows_.push_back(*row);
  if (unwritten_.size() + batch.bytes().size() < draft_write_bytes) {
    return unwritten_.append(batch.bytes());
  }
  write(unwritten_.view());
  unwritten_.clear();
  write(batch.bytes());
}

void SegmentDraft::cover_until(Offset offset) {
  cover_with_empty_batches({end().offset, offset}, [&](const Batch& batch) {
    add(batch.view(), batch.tally);
    return true;
  });
}

void SegmentDraft::write(std::string_view bytes) {
  file_.write_at(written_, bytes);
  written_ = written_ + std::ssize(bytes);
  if (written_ - written_back_ < draft_writeback_bytes) return;
  written_back_ = file_.start_writeback({written_back_, written_});
}

void SegmentDraft::finish(Timestamp modified) {
  write(unwritten_.view());
  if (const std::optional<SummaryRow> row = progress_.close_interval()) rows_.push_back(*row);
  file_.set_modified(modified);
  file_.sync();
}

void SegmentDraft::install() {
  // The old summary must never be found beside the new segment, also not after a power cut.
  remove_path(summary_path(name_.folder, name_.base));
  sync_folder(metadata_folder(name_.folder));
  rename_path(file_.path(), log_path(name_.folder, name_.base));
  sync_folder(name_.folder);
  try {
    replace_summary(name_.folder, name_.base, rows_);
  } catch (const Error& error) {
    // It is only a cache, and the members of a merge are about to make room.
    if (!error.is_disk_full()) throw;
  }
}

}  // namespace bark
