#include "jobs/follow/rotated_files.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "fs/folder.hpp"
#include "jobs/follow/rotated_names.hpp"

namespace bark {
namespace {

// Whether a higher number is newer, as with log4j 2. Compression gives a file a new birth time.
bool do_numbers_ascend(const RotatedFile& low, const RotatedFile& high) {
  const auto is_plain = [](const RotatedFile& file) {
    return without_codec_suffix(file.path.name()) == file.path.name();
  };
  return low.status.modified < high.status.modified &&
         (low.status.born <= high.status.born || !is_plain(low) || !is_plain(high));
}

// Names give the order where they can, since an application may write to a rotated file after it
// has written to a later one.
void sort_by_age(std::vector<RotatedFile>& files, const std::string& live) {
  if (files.empty()) return;
  std::ranges::sort(files, [](const RotatedFile& a, const RotatedFile& b) {
    return strverscmp(a.path.c_str(), b.path.c_str()) < 0;
  });
  const std::string shape = shape_of(live, files.front().path.name());
  const Stamp stamp = stamp_of(live, files.front().path.name());
  const auto fits = [&](const RotatedFile& file) {
    return has_shape(file.path.name(), shape) && stamp_of(live, file.path.name()) == stamp;
  };
  if (stamp == Stamp::other_date || !std::ranges::all_of(files, fits)) {
    std::ranges::stable_sort(files, {}, [](const auto& file) { return file.status.modified; });
  } else if (stamp == Stamp::number && !do_numbers_ascend(files.front(), files.back())) {
    std::ranges::reverse(files);
  }
}

}  // namespace

FolderListings::Listing& FolderListings::check(const Path& folder) {
  // The coarsest filesystems keep times to two seconds.
  constexpr std::int64_t settle_ms = 2000;
  Listing& listing = listings_[folder.native()];
  const Timestamp now = folder.context().now();
  const std::optional<FileStatus> status = status_of(folder);
  const bool is_same = status && listing.status ? status->id == listing.status->id &&
                                                      status->modified == listing.status->modified
                                                : !status && !listing.status;
  if (!is_same || !listing.is_settled) {
    listing = {.status = status,
               .is_settled = !status || now - status->modified > settle_ms,
               .has_changed = true};
  }
  return listing;
}

bool FolderListings::take_change(const Path& folder) {
  return std::exchange(check(folder).has_changed, false);
}

std::span<const std::string> FolderListings::names(const Path& folder, std::string_view prefix) {
  Listing& listing = check(folder);
  if (!listing.is_listed) listing.names = list_folder(folder);
  listing.is_listed = true;
  const auto start_of = [&](std::string_view name) { return name.substr(0, prefix.size()); };
  return std::ranges::equal_range(listing.names, prefix, {}, start_of);
}

std::vector<RotatedFile> list_rotated(const Path& live, std::string_view shape,
                                      FolderListings& listings) {
  const Path folder = live.parent();
  const std::string live_name = live.name();
  std::set<std::string, std::less<>> names;
  std::set<std::string> shapes;
  if (!shape.empty()) shapes.emplace(shape);
  for (const std::string& name : listings.names(folder, stem_of(live_name))) {
    if (std::ranges::count(live_names_of(name), live_name) == 0) continue;
    names.insert(name);
    // If app.2.log.gz is a rotated file, then so is app.1.log.
    if (stamp_of(live_name, name) == Stamp::number) shapes.insert(shape_of(live_name, name));
  }
  for (const std::string& each : shapes) {
    for (const std::string& name : listings.names(folder, prefix_of_shape(each))) {
      if (name != live_name && has_shape(name, each)) names.insert(name);
    }
  }
  std::vector<RotatedFile> files;
  for (const std::string& name : names) {
    const std::string_view plain = without_codec_suffix(name);
    if (plain != name && names.contains(plain)) continue;
    const std::optional<FileStatus> status = status_of(folder / name);
    if (status && !status->is_folder) files.push_back({folder / name, *status});
  }
  sort_by_age(files, live_name);
  return files;
}

}  // namespace bark
