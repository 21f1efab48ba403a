#include "segment/summary.hpp"

#include <array>

#include "base/wire.hpp"
#include "codec/crc32c.hpp"
#include "fs/folder.hpp"
#include "segment/names.hpp"

namespace bark {
namespace {

// It is part of each checksum, so rows of any other version read as absent.
constexpr std::uint16_t summary_version = 1;

std::uint32_t row_checksum(std::string_view fields, Offset base, std::int64_t index) {
  std::array<char, sizeof summary_version + sizeof base + sizeof index> identity{};
  store_big(identity.data(), summary_version);
  store_big(identity.data() + sizeof summary_version, base.value);
  store_big(identity.data() + sizeof summary_version + sizeof base, index);
  return crc32c(fields, crc32c({identity.data(), identity.size()}));
}

template <class Wire, class Row>
void wire_row(Wire& wire, Row& row) {
  wire_point(wire, row.end);
  wire(row.times.least, row.times.greatest);
}

std::string encode_row(const SummaryRow& row, Offset base, std::int64_t index) {
  WireWriter wire;
  wire_row(wire, row);
  wire(row_checksum(wire.bytes(), base, index));
  return wire.bytes();
}

void write_summary(const Path& path, const Path& folder, Offset base,
                   std::span<const SummaryRow> rows) {
  File summary(path, Access::overwrite, log_path(folder, base));
  write_rows(summary, base, 0, rows);
  summary.sync();
}

}  // namespace

std::optional<SummaryRow> decode_row(std::string_view bytes, Offset base, std::int64_t index) {
  WireReader wire(bytes);
  SummaryRow row;
  std::uint32_t checksum = 0;
  wire_row(wire, row);
  wire(checksum);
  const std::string_view fields = bytes.substr(0, summary_row_bytes - sizeof checksum);
  if (!wire.ok() || checksum != row_checksum(fields, base, index)) return std::nullopt;
  if (row.end.position.value <= 0 || row.end.offset <= base) return std::nullopt;
  return row;
}

std::optional<SummaryRow> read_row(const File& summary, Offset base, std::int64_t index) {
  return decode_row(summary.read_at({index * summary_row_bytes}, summary_row_bytes), base, index);
}

std::vector<SummaryRow> read_rows(const File& summary, Offset base, std::int64_t max_rows) {
  constexpr std::int64_t rows_per_read = 512;
  std::vector<SummaryRow> rows;
  std::string bytes;
  for (std::int64_t index = 0; index < max_rows; ++index) {
    const auto at = static_cast<std::size_t>(index % rows_per_read * summary_row_bytes);
    if (at == 0) {
      bytes = summary.read_at({index * summary_row_bytes},
                              std::min(max_rows - index, rows_per_read) * summary_row_bytes);
    }
    const std::optional<SummaryRow> row =
        decode_row(std::string_view(bytes).substr(at), base, index);
    if (!row) break;
    rows.push_back(*row);
  }
  return rows;
}

void write_rows(File& summary, Offset base, std::int64_t first_index,
                std::span<const SummaryRow> rows) {
  std::string bytes;
  std::int64_t index = first_index;
  for (const SummaryRow& row : rows) bytes += encode_row(row, base, index++);
  summary.write_at({first_index * summary_row_bytes}, bytes);
}

void replace_summary(const Path& folder, Offset base, std::span<const SummaryRow> rows) {
  const Path path = summary_path(folder, base);
  // Written aside, since a summary that a power cut has torn would pass for damage. Maintenance
  // removes a draft that a killed process has left.
  const Path draft = path.with_suffix(".draft");
  try {
    write_summary(draft, folder, base, rows);
    rename_path(draft, path);
  } catch (const Error&) {
    draft.disk().remove(draft);
    throw;
  }
  sync_folder(path.parent());
}

SegmentProgress rebuild_open_summary(const Path& folder, Offset base) {
  SegmentProgress progress = SegmentProgress::empty(base);
  std::vector<SummaryRow> rows;
  progress.scan(File(log_path(folder, base), Access::read), rows);
  // In place, since the writer has it open. Recovery drops the rows that a power cut has torn.
  write_summary(summary_path(folder, base), folder, base, rows);
  return progress;
}

bool repair_closed_summary(const Path& folder, Offset base) {
  const File log(log_path(folder, base), Access::read);
  if (const auto summary = File::open_if_exists(summary_path(folder, base), Access::read)) {
    const std::int64_t size = summary->status().size;
    const std::vector<SummaryRow> rows = read_rows(*summary, base, size / summary_row_bytes);
    const bool whole = std::ssize(rows) * summary_row_bytes == size;
    if (whole && !rows.empty() && rows.back().end.position == log.end()) return false;
  }
  SegmentProgress progress = SegmentProgress::empty(base);
  std::vector<SummaryRow> rows;
  progress.scan(log, rows);
  if (const std::optional<SummaryRow> last = progress.close_interval()) rows.push_back(*last);
  replace_summary(folder, base, rows);
  return true;
}

}  // namespace bark
