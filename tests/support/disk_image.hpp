#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "fs/path.hpp"
#include "support/random.hpp"

namespace bark {

// What a power cut does to the changes that were not synced.
enum class Loss {
  dropped,    // none of it arrived
  zeroed,     // names and sizes arrived, but new bytes read as zeros
  scrambled,  // each name, size and block is kept or lost at random, or becomes noise
};

// A tree of files as the cache has it, and as the drive has it. Part of SimulatedDisk.
class DiskImage {
 public:
  using Inode = int;
  static constexpr Inode none = -1;
  // Far smaller than a real one, so that small batches tear too.
  static constexpr std::size_t block_bytes = 64;

  struct Node {
    bool is_folder = false;
    unsigned mode = 0;
    std::int64_t modified = 0;
    bool is_linked = true;
    int sync_failures = 0;
    std::string bytes;
    std::string durable_bytes;
    std::set<std::size_t> lost_blocks;  // clean in the cache, though their write failed
    std::map<std::string, Inode, std::less<>> names;
    std::map<std::string, Inode, std::less<>> durable_names;
  };

  // The result of looking a path up. `error` is minus errno if an ancestor is missing.
  struct Entry {
    Inode folder = none;
    std::string name;
    Inode inode = none;
    int error = 0;
  };

  DiskImage();

  [[nodiscard]] Entry find(const Path& path) const;
  [[nodiscard]] Node& operator[](Inode inode) { return nodes_.at(inode); }
  [[nodiscard]] std::int64_t used_bytes() const;

  Inode create(const Entry& entry, Node node);
  void unlink(const Entry& entry);
  void rename(const Entry& from, const Entry& to);
  void write(Inode inode, std::string_view bytes, std::size_t position);

  void sync(Inode inode);
  // As Linux does, this leaves the pages clean: a later sync succeeds without writing them.
  void fail_sync(Inode inode);
  void sync_everything();
  void cut_power(Loss loss, Random& random);

 private:
  struct Relink {
    Inode folder;
    std::string name;
    Inode before;
    Inode after;
  };
  // One call's effect on names, which reaches the drive whole or not at all.
  struct NameChange {
    std::vector<Relink> relinks;
    bool is_synced = false;
  };

  void change_names(std::vector<Relink> relinks);
  void replay_names(Loss loss, Random& random);
  void mark_linked(Inode inode);

  std::vector<Node> nodes_;
  std::vector<NameChange> journal_;
};

}  // namespace bark
