#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fs/disk.hpp"

namespace bark {

// A checkpoint has digests of this many bytes at the start of its file, and before its offset.
inline constexpr std::size_t short_head_bytes = 64;
inline constexpr std::size_t head_bytes = 1024;
inline constexpr std::size_t tail_bytes = 256;

// How far a log file is stored, and how to know that file again after it has been renamed, copied
// or compressed. Offsets count uncompressed bytes.
struct Checkpoint {
  std::int64_t start = 0;   // after the NULs that a truncation has left
  std::int64_t offset = 0;  // after the last whole record
  std::int64_t line = 1;    // that starts there
  std::string short_head;
  std::string head;
  std::string tail;
  // These tell files with the same content apart. The device is left out: a reboot may change it.
  std::uint64_t inode = 0;
  std::int64_t born = 0;
  Timestamp modified;
  Timestamp history_end;  // the rotated files that were written up to this time are stored
  bool is_copy = false;   // made by copytruncate, so it cannot grow
  std::string framer_state;
  Timestamp last_time{-1};  // for the next records that have no time

  [[nodiscard]] bool is_at_start() const { return offset == start; }
  [[nodiscard]] bool has_inode_of(const FileStatus& file) const {
    return inode == file.id.inode && born == file.born;
  }
};

// The value of a followed file's InputPosition.
struct FollowState {
  std::string path;           // with no symbolic link
  std::string label;          // the absolute path by which the user's pattern found it
  std::string rotated_shape;  // see rotated_names.hpp
  bool is_gone = false;       // the file was removed, and nothing of it is left to read
  Checkpoint checkpoint;

  [[nodiscard]] std::string encode() const;
  // Throws ErrorKind::damaged, naming `source`.
  [[nodiscard]] static FollowState decode(std::string_view bytes, const Path& source);
};

[[nodiscard]] std::string checkpoint_digest(std::string_view bytes);

}  // namespace bark
