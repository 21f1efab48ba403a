#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "fs/context.hpp"

namespace bark {

// Lists a folder again only if it may have changed, so that many files can share one listing.
class FolderListings {
 public:
  // The sorted names that start with `prefix`. They are valid until the next call.
  [[nodiscard]] std::span<const std::string> names(const Path& folder,
                                                   std::string_view prefix = "");
  // Returns false only if the folder has the same entries as at the previous call for it.
  [[nodiscard]] bool take_change(const Path& folder);

 private:
  struct Listing {
    std::optional<FileStatus> status;
    bool is_settled = false;  // any later change will give the folder another modification time
    bool is_listed = false;
    bool has_changed = false;
    std::vector<std::string> names;
  };

  Listing& check(const Path& folder);

  std::map<std::string, Listing> listings_;
};

struct RotatedFile {
  Path path;
  FileStatus status;

  friend bool operator==(const RotatedFile& a, const RotatedFile& b) {
    return a.path == b.path && a.status.id == b.status.id;
  }
};

// The files in its folder that `live` has become, oldest first. A compressed file is left out while
// its source exists, because it may be incomplete.
[[nodiscard]] std::vector<RotatedFile> list_rotated(const Path& live, std::string_view shape,
                                                    FolderListings& listings);

}  // namespace bark
