#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/disk.hpp"

namespace bark {

// The owner, group, mode and POSIX ACL that a new file or folder is to have.
//
// Root, or any member of a group, may write to a log under any umask. So that no user is locked out
// and no data is exposed, each new file copies these from a model: the file that it replaces or
// continues, or else its parent folder. File and folder.hpp do that for their callers.
class Permissions {
 public:
  enum class Kind {
    file,
    folder,
    lock_file,  // opening it is enough to hold it, so only the model's writers get access
  };

  // The permissions of `model`, or if that is empty or missing, of the folder that holds `path`.
  // Returns nullopt if that folder is missing, or is sticky like /tmp.
  [[nodiscard]] static std::optional<Permissions> for_new(const Path& path, Kind kind,
                                                          const Path& model);

  // The mode to pass to open(2) or mkdir(2).
  [[nodiscard]] unsigned mode() const;

  // Applies the permissions to an open file, as far as this user and the filesystem allow: only
  // root can set the owner, and only a member the group. Returns minus errno for other failures.
  [[nodiscard]] int apply_to(Disk& disk, int handle) const;

 private:
  struct AclEntry {
    unsigned tag;
    unsigned rights;  // rwx
    unsigned id;      // of a named user or group
  };

  Permissions(const FileStatus& model, std::string_view acl);

  [[nodiscard]] bool has_acl() const { return entries_.size() > 3; }
  [[nodiscard]] unsigned rights_of(unsigned tag) const;
  [[nodiscard]] std::string encoded_acl() const;
  void fit_to(Kind kind);
  void grant(unsigned tag, unsigned id, unsigned rights);
  void compensate_for_ids(const FileStatus& file);

  unsigned owner_;
  unsigned group_;
  unsigned setgid_bit_ = 0;
  std::vector<AclEntry> entries_;             // the mode's three classes are among them
  std::optional<std::string> inherited_acl_;  // for a folder
};

// Whether a failure to change an owner, a mode or an ACL means only that this user may not, or that
// the filesystem has no such attribute.
[[nodiscard]] bool is_refusal_of_permissions(int result);

}  // namespace bark
