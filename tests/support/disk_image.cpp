#include "support/disk_image.hpp"

#include <algorithm>
#include <cerrno>

namespace bark {
namespace {

constexpr DiskImage::Inode root_inode = 0;

enum class BlockFate { arrives, stays_old, zeros, noise };

template <class Names>
void set_name(Names& names, const std::string& name, DiskImage::Inode inode) {
  if (inode == DiskImage::none) {
    names.erase(name);
  } else {
    names[name] = inode;
  }
}

std::size_t size_after_cut(const DiskImage::Node& node, Loss loss, Random& random) {
  const std::int64_t old_size = std::ssize(node.durable_bytes);
  const std::int64_t new_size = std::ssize(node.bytes);
  if (loss == Loss::zeroed) return new_size;
  if (loss == Loss::dropped || random.one_in(4)) return old_size;
  return new_size > old_size && random.one_in(3) ? random.between(old_size, new_size) : new_size;
}

// Bytes that the drive already has right are safe, even in a block that is being written.
std::string bytes_after_cut(const DiskImage::Node& node, Loss loss, Random& random) {
  if (loss == Loss::dropped || node.bytes == node.durable_bytes) return node.durable_bytes;
  std::string left = node.durable_bytes;
  left.resize(size_after_cut(node, loss, random));
  const std::size_t end = std::min(left.size(), node.bytes.size());
  for (std::size_t start = 0; start < end; start += DiskImage::block_bytes) {
    if (node.lost_blocks.contains(start / DiskImage::block_bytes)) continue;
    BlockFate fate = BlockFate::zeros;
    if (loss == Loss::scrambled) {
      fate = random.one_in(2) ? BlockFate::arrives : static_cast<BlockFate>(random.between(1, 3));
    }
    if (fate == BlockFate::stays_old) continue;
    for (std::size_t at = start; at < std::min(start + DiskImage::block_bytes, end); ++at) {
      if (at < node.durable_bytes.size() && left[at] == node.bytes[at]) continue;
      left[at] = fate == BlockFate::arrives ? node.bytes[at] : '\0';
      if (fate == BlockFate::noise) left[at] = static_cast<char>(random.next());
    }
  }
  return left;
}

}  // namespace

DiskImage::DiskImage() { nodes_.push_back({.is_folder = true, .mode = 0755}); }

DiskImage::Entry DiskImage::find(const Path& path) const {
  Entry entry{.inode = root_inode};
  for (std::string_view rest = path.native(); !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (name.empty() || name == ".") continue;
    if (entry.inode == none) return {.error = -ENOENT};
    const Node& folder = nodes_[entry.inode];
    if (!folder.is_folder) return {.error = -ENOTDIR};
    const auto found = folder.names.find(name);
    entry.folder = entry.inode;
    entry.inode = found == folder.names.end() ? none : found->second;
    entry.name = name;
  }
  return entry;
}

std::int64_t DiskImage::used_bytes() const {
  std::int64_t used = 0;
  for (const Node& node : nodes_) used += node.is_linked ? std::ssize(node.bytes) + 1 : 0;
  return used;
}

DiskImage::Inode DiskImage::create(const Entry& entry, Node node) {
  const auto inode = static_cast<Inode>(nodes_.size());
  nodes_.push_back(std::move(node));
  change_names({{entry.folder, entry.name, none, inode}});
  return inode;
}

void DiskImage::unlink(const Entry& entry) {
  nodes_[entry.inode].is_linked = false;
  change_names({{entry.folder, entry.name, entry.inode, none}});
}

void DiskImage::rename(const Entry& from, const Entry& to) {
  if (to.inode == from.inode) return;
  if (to.inode != none) nodes_[to.inode].is_linked = false;
  change_names(
      {{from.folder, from.name, from.inode, none}, {to.folder, to.name, to.inode, from.inode}});
}

void DiskImage::change_names(std::vector<Relink> relinks) {
  for (const Relink& each : relinks) set_name(nodes_[each.folder].names, each.name, each.after);
  journal_.push_back({std::move(relinks)});
}

void DiskImage::write(Inode inode, std::string_view bytes, std::size_t position) {
  Node& node = nodes_[inode];
  const std::size_t end = position + bytes.size();
  if (node.bytes.size() < end) node.bytes.resize(end);
  node.bytes.replace(position, bytes.size(), bytes);
  node.lost_blocks.erase(node.lost_blocks.lower_bound(position / block_bytes),
                         node.lost_blocks.lower_bound((end + block_bytes - 1) / block_bytes));
}

void DiskImage::sync(Inode inode) {
  Node& node = nodes_[inode];
  if (node.is_folder) {
    for (NameChange& change : journal_) {
      for (const Relink& each : change.relinks) change.is_synced |= each.folder == inode;
    }
    return;
  }
  std::string old = std::exchange(node.durable_bytes, node.bytes);
  old.resize(node.bytes.size());
  for (const std::size_t block : node.lost_blocks) {
    const std::size_t start = block * block_bytes;
    if (start < old.size()) node.durable_bytes.replace(start, block_bytes, old, start, block_bytes);
  }
}

void DiskImage::fail_sync(Inode inode) {
  Node& node = nodes_[inode];
  ++node.sync_failures;
  for (std::size_t start = 0; start < node.bytes.size(); start += block_bytes) {
    if (start >= node.durable_bytes.size() ||
        node.bytes.compare(start, block_bytes, node.durable_bytes, start, block_bytes) != 0) {
      node.lost_blocks.insert(start / block_bytes);
    }
  }
}

void DiskImage::sync_everything() {
  for (Inode inode = 0; inode < std::ssize(nodes_); ++inode) sync(inode);
}

void DiskImage::cut_power(Loss loss, Random& random) {
  replay_names(loss, random);
  for (Node& node : nodes_) {
    node.names = node.durable_names;
    node.bytes = node.durable_bytes = bytes_after_cut(node, loss, random);
    node.lost_blocks.clear();
    node.is_linked = false;
  }
  mark_linked(root_inode);
}

// Changes to one name arrive in their order. Those to different names are independent.
void DiskImage::replay_names(Loss loss, Random& random) {
  const auto can_apply = [&](const Relink& relink) {
    const auto& names = nodes_[relink.folder].durable_names;
    const auto found = names.find(relink.name);
    return relink.before == (found == names.end() ? none : found->second);
  };
  for (const NameChange& change : std::exchange(journal_, {})) {
    if (!change.is_synced) {
      const bool arrives = loss == Loss::zeroed || (loss == Loss::scrambled && random.one_in(2));
      if (!arrives || !std::ranges::all_of(change.relinks, can_apply)) continue;
    }
    for (const Relink& each : change.relinks) {
      set_name(nodes_[each.folder].durable_names, each.name, each.after);
    }
  }
}

void DiskImage::mark_linked(Inode inode) {
  std::vector<Inode> waiting{inode};
  while (!waiting.empty()) {
    Node& node = nodes_[waiting.back()];
    waiting.pop_back();
    node.is_linked = true;
    for (const auto& [name, child] : node.names) waiting.push_back(child);
  }
}

}  // namespace bark
