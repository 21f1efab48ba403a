#include "fs/permissions.hpp"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

constexpr unsigned no_id = ~0U;
constexpr unsigned read_and_write = ACL_READ | ACL_WRITE;

std::string acl_of(const Path& path, AclKind kind) {
  std::string acl;
  const int result = path.disk().read_acl(path, kind, acl);
  if (result < 0 && result != -ENOENT) fail_system(-result, "cannot read the ACL of {}", path);
  return acl;
}

int unless_refused(int result) { return is_refusal_of_permissions(result) ? 0 : result; }

}  // namespace

// EINVAL is for an id that this user namespace does not map.
bool is_refusal_of_permissions(int result) {
  return result == -EPERM || result == -EACCES || result == -EINVAL || result == -ENOTSUP ||
         result == -ENOSYS;
}

std::optional<Permissions> Permissions::for_new(const Path& path, Kind kind, const Path& model) {
  std::optional<FileStatus> status = model.empty() ? std::nullopt : status_of(model);
  const bool is_parent = !status;
  const Path source = is_parent ? path.parent() : model;
  if (is_parent) status = status_of(source);
  if (!status || (status->is_folder && (status->mode & S_ISVTX) != 0)) return std::nullopt;

  const std::string inherited = status->is_folder ? acl_of(source, AclKind::inherited) : "";
  const bool inherits = is_parent && !inherited.empty();
  Permissions permissions(*status, inherits ? inherited : acl_of(source, AclKind::access));
  if (kind == Kind::folder) {
    permissions.setgid_bit_ = status->mode & S_ISGID;
    if (!is_parent) permissions.inherited_acl_ = inherited;
  }
  permissions.fit_to(kind);
  return permissions;
}

Permissions::Permissions(const FileStatus& model, std::string_view acl)
    : owner_(model.owner), group_(model.group) {
  posix_acl_xattr_entry raw{};
  for (std::size_t at = sizeof(posix_acl_xattr_header); at + sizeof raw <= acl.size();
       at += sizeof raw) {
    std::memcpy(&raw, acl.data() + at, sizeof raw);
    entries_.push_back({le16toh(raw.e_tag), le16toh(raw.e_perm), le32toh(raw.e_id)});
  }
  if (!entries_.empty()) return;
  entries_ = {{ACL_USER_OBJ, model.mode >> 6U & 7U, no_id},
              {ACL_GROUP_OBJ, model.mode >> 3U & 7U, no_id},
              {ACL_OTHER, model.mode & 7U, no_id}};
}

void Permissions::fit_to(Kind kind) {
  for (AclEntry& entry : entries_) {
    if (entry.tag == ACL_USER_OBJ) entry.rights |= read_and_write | ACL_EXECUTE;
    if (kind != Kind::folder) entry.rights &= read_and_write;
    if (kind == Kind::lock_file)
      entry.rights = (entry.rights & ACL_WRITE) != 0 ? read_and_write : 0;
  }
}

unsigned Permissions::rights_of(unsigned tag) const {
  const auto entry = std::ranges::find(entries_, tag, &AclEntry::tag);
  return entry == entries_.end() ? 0 : entry->rights;
}

unsigned Permissions::mode() const {
  return setgid_bit_ | rights_of(ACL_USER_OBJ) << 6U |
         rights_of(has_acl() ? ACL_MASK : ACL_GROUP_OBJ) << 3U | rights_of(ACL_OTHER);
}

std::string Permissions::encoded_acl() const {
  if (!has_acl()) return {};
  std::string acl;
  const auto append = [&](const auto& raw) {
    acl.resize(acl.size() + sizeof raw);
    std::memcpy(acl.data() + acl.size() - sizeof raw, &raw, sizeof raw);
  };
  append(posix_acl_xattr_header{htole32(POSIX_ACL_XATTR_VERSION)});
  for (const AclEntry& entry : entries_) {
    append(posix_acl_xattr_entry{htole16(static_cast<std::uint16_t>(entry.tag)),
                                 htole16(static_cast<std::uint16_t>(entry.rights)),
                                 htole32(entry.id)});
  }
  return acl;
}

// The kernel wants the entries sorted.
void Permissions::grant(unsigned tag, unsigned id, unsigned rights) {
  const auto key = [](const AclEntry& entry) { return std::pair(entry.tag, entry.id); };
  auto entry = std::ranges::lower_bound(entries_, std::pair(tag, id), {}, key);
  if (entry == entries_.end() || key(*entry) != std::pair(tag, id)) {
    entry = entries_.insert(entry, {tag, 0, id});
  }
  entry->rights |= rights;
}

// Handles a file that could not get the model's owner or group. With ACLs, those keep their rights
// as named entries. The rights of the model's group never pass to another group.
void Permissions::compensate_for_ids(const FileStatus& file) {
  if (has_acl() && file.owner != owner_) grant(ACL_USER, owner_, rights_of(ACL_USER_OBJ));
  if (file.group == group_) return;
  if (has_acl()) grant(ACL_GROUP, group_, rights_of(ACL_GROUP_OBJ));
  for (AclEntry& entry : entries_) {
    if (entry.tag == ACL_GROUP_OBJ) entry.rights &= rights_of(ACL_OTHER);
  }
}

int Permissions::apply_to(Disk& disk, int handle) const {
  FileStatus file;
  if (const int result = disk.status(handle, file); result < 0) return result;
  for (const auto& [owner, group] : {std::pair(owner_, group_), std::pair(file.owner, group_)}) {
    if (owner == file.owner && group == file.group) break;
    const int result = disk.set_owner(handle, owner, group);
    if (is_refusal_of_permissions(result)) continue;
    if (result < 0) return result;
    file.owner = owner;
    file.group = group;
    break;
  }
  Permissions given = *this;
  given.compensate_for_ids(file);
  int result = unless_refused(disk.set_acl(handle, AclKind::access, given.encoded_acl()));
  if (result == 0 && inherited_acl_) {
    result = unless_refused(disk.set_acl(handle, AclKind::inherited, *inherited_acl_));
  }
  if (result == 0 && file.mode != given.mode()) {
    result = unless_refused(disk.set_mode(handle, given.mode()));
  }
  return result;
}

}  // namespace bark
