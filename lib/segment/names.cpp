#include "segment/names.hpp"

#include "base/error.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"

namespace bark {

std::string segment_name(Offset base, std::string_view suffix) {
  return format("{:020}{}", base, suffix);
}

std::optional<Offset> segment_base(std::string_view name, std::string_view suffix) {
  constexpr std::size_t digits = 20;
  if (name.size() != digits + suffix.size() || !name.ends_with(suffix) || name[0] == '-') {
    return std::nullopt;
  }
  const std::optional<std::int64_t> base = to_integer(name.substr(0, digits));
  if (!base) return std::nullopt;
  return Offset{*base};
}

Path metadata_folder(const Path& folder) { return folder / "bark"; }

Path log_path(const Path& folder, Offset base) { return folder / segment_name(base, log_suffix); }

Path summary_path(const Path& folder, Offset base) {
  return metadata_folder(folder) / segment_name(base, summary_suffix);
}

std::optional<FileStatus> SegmentName::status() const {
  return open_store(folder)->status(file_name());
}

std::optional<ByteSource> SegmentName::open_if_exists() const {
  return open_store(folder)->get(file_name());
}

ByteSource SegmentName::open() const {
  if (std::optional<ByteSource> file = open_if_exists()) return std::move(*file);
  fail_on_path(ENOENT, "open", log());
}

void SegmentName::remove() const {
  remove_path(summary());
  open_store(folder)->remove(file_name());
}

std::string format_offsets(OffsetRange range) {
  if (range.end == range.begin + 1) return format("offset {}", range.begin);
  return format("offsets {} to {}", range.begin, range.end - 1);
}

std::vector<Offset> list_segment_bases(const Path& folder) {
  std::vector<Offset> bases;
  for (const std::string& name : open_store(folder)->list()) {
    if (const std::optional<Offset> base = segment_base(name, log_suffix)) bases.push_back(*base);
  }
  return bases;
}

}  // namespace bark
