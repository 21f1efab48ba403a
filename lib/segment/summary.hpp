#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fs/file.hpp"
#include "segment/progress.hpp"

// A segment's .summary: rows of one size, each with a checksum that also covers its segment and its
// number. It is a cache. A row that fails its checksum reads as absent.
namespace bark {

inline constexpr std::int64_t summary_row_bytes = 68;

[[nodiscard]] std::optional<SummaryRow> decode_row(std::string_view bytes, Offset base,
                                                   std::int64_t index);

[[nodiscard]] std::optional<SummaryRow> read_row(const File& summary, Offset base,
                                                 std::int64_t index);
// The first `most` rows, or as many as there are before a bad one.
[[nodiscard]] std::vector<SummaryRow> read_rows(const File& summary, Offset base,
                                                std::int64_t max_rows);
void write_rows(File& summary, Offset base, std::int64_t first_index,
                std::span<const SummaryRow> rows);

// Makes the summary of a segment of `folder` hold exactly these rows, durably.
void replace_summary(const Path& folder, Offset base, std::span<const SummaryRow> rows);

// Writes it anew from the segment's valid batches, with no row for a last, short stretch. Returns
// how far they go.
SegmentProgress rebuild_open_summary(const Path& folder, Offset base);

// Rebuilds the summary of a closed segment unless its rows are all intact and reach the segment's
// end. True if it did.
bool repair_closed_summary(const Path& folder, Offset base);

}  // namespace bark
