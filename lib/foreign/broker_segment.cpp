#include "foreign/broker_segment.hpp"

#include <zlib.h>

#include "base/limits.hpp"
#include "foreign/indexes.hpp"

namespace bark {

Path BrokerSegmentName::index_path(std::string_view suffix) const {
  std::string name = log.name();
  const std::size_t at = std::min(name.rfind(".log"), name.size());
  return log.parent() / name.replace(at, 4, suffix);
}

std::optional<BrokerSegment> BrokerSegment::open(const BrokerSegmentName& name) {
  std::optional<File> file = File::open_if_exists(name.log, Access::read);
  if (!file) return std::nullopt;
  return BrokerSegment(name, std::move(*file));
}

std::optional<File> BrokerSegment::open_index(std::string_view suffix) const {
  return File::open_if_readable(name_.index_path(suffix));
}

BatchScanner BrokerSegment::scan_from(FilePosition position) const {
  return {file_, position, name_.base, OffsetRule::ascending};
}

BatchScanner BrokerSegment::scan_near(Offset offset) const {
  const std::optional<File> index =
      offset > name_.base ? open_index(OffsetEntry::suffix) : std::nullopt;
  if (!index) return scan_from({});
  const std::optional<OffsetEntry> hint = last_matching_entry<OffsetEntry>(
      *index, name_.base, [&](OffsetEntry entry) { return entry.offset <= offset; });
  if (!hint || hint->position.value <= 0) return scan_from({});
  BatchScanner probe = scan_from(hint->position);
  const std::optional<BatchView> batch = probe.next();
  if (!batch || batch->base_offset() > hint->offset) return scan_from({});
  return {file_, hint->position, batch->base_offset(), OffsetRule::ascending};
}

BatchScanner BrokerSegment::scan_to_end() const {
  BatchScanner scanner = scan_near(Offset::max());
  while (scanner.next()) {
  }
  return scanner;
}

Offset BrokerSegment::skip_before_time(Timestamp time) const {
  const std::optional<File> index = open_index(TimeEntry::suffix);
  if (!index) return name_.base;
  const std::optional<TimeEntry> hint = last_matching_entry<TimeEntry>(
      *index, name_.base, [&](TimeEntry entry) { return entry.time < time; });
  if (!hint) return name_.base;
  BatchScanner scanner = scan_near(hint->offset);
  while (const std::optional<BatchView> batch = scanner.next()) {
    if (batch->max_timestamp() > hint->time || batch->base_offset() > hint->offset) break;
    if (batch->end_offset() <= hint->offset) continue;
    return batch->max_timestamp() == hint->time ? batch->end_offset() : name_.base;
  }
  return name_.base;
}

bool BrokerSegment::has_zeros_at(FilePosition position) const {
  return is_all_zeros(file_.read_at(position, batch_layout::records));
}

bool BrokerSegment::batch_starts_within(FilePosition position, OffsetRange offsets) const {
  const std::string header = file_.read_at(position, batch_layout::records);
  return header.size() == batch_layout::records && BatchView(header).magic() == 2 &&
         offsets.contains(BatchView(header).base_offset());
}

std::optional<FilePosition> BrokerSegment::find_batch_after(FilePosition position) const {
  const FilePosition end = file_.end();
  for (FilePosition start = position + 1; start < end; start = start + mib) {
    const std::string bytes = file_.read_at(start, mib + batch_layout::records - 1);
    for (std::size_t magic = bytes.find('\2', batch_layout::magic); magic != std::string::npos;
         magic = bytes.find('\2', magic + 1)) {
      const std::size_t at = magic - batch_layout::magic;
      if (at + batch_layout::records > bytes.size()) break;
      const BatchView header(std::string_view(bytes).substr(at));
      const FilePosition candidate = start + static_cast<std::int64_t>(at);
      // A segment's offsets are within 2^31 of its base. Testing that first avoids most CRCs.
      const bool plausible = header.base_offset() >= name_.base &&
                             header.base_offset() - name_.base <= max_offset_span &&
                             header.stated_size() <= end - candidate;
      if (plausible && scan_from(candidate).next()) return candidate;
    }
  }
  return std::nullopt;
}

void BrokerSegment::throw_if_old_format(FilePosition position) const {
  // Such a message has an offset, a length, a plain CRC-32 of the rest, and the magic byte.
  constexpr std::int64_t min_size = 26;
  const std::string header = file_.read_at(position, min_size);
  if (header.size() < min_size) return;
  const int magic = BatchView(header).magic();
  const std::int64_t size = BatchView(header).stated_size();
  if (magic > 1 || size < min_size || size > file_.end() - position) return;
  uLong crc = 0;
  for (std::int64_t at = batch_layout::magic; at < size; at += mib) {
    const std::string piece = file_.read_at(position + at, std::min(size - at, mib));
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  if (crc != load_big<std::uint32_t>(header.data() + batch_layout::leader_epoch)) return;
  fail(ErrorKind::failure,
       "cannot read {} at byte {}: it has message format v{} (magic {}), from before Kafka 0.11, "
       "and bark reads only v2; use Kafka's own tools on it",
       file_.path(), position, magic, magic);
}

}  // namespace bark
