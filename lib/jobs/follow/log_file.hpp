#pragma once

#include <memory>
#include <optional>
#include <string>

#include "codec/stream_decoder.hpp"
#include "fs/file.hpp"

namespace bark {

// Reads the content of an application's log file, which may be compressed with gzip or zstd.
class LogFile {
 public:
  explicit LogFile(std::shared_ptr<const File> file);
  // Returns nullopt if the file is missing.
  [[nodiscard]] static std::optional<LogFile> open(const Path& path);

  [[nodiscard]] const std::shared_ptr<const File>& file() const { return file_; }
  // As it was when this object was made.
  [[nodiscard]] const FileStatus& status() const { return status_; }
  [[nodiscard]] bool is_compressed() const { return codec_ != Codec::none || is_unreadable_; }

  // As File::read_at(). In a compressed file, reading backwards starts again from the beginning,
  // and damage ends the content.
  [[nodiscard]] std::size_t read_at(std::int64_t offset, std::span<char> into);
  [[nodiscard]] std::string read_at(std::int64_t offset, std::size_t most);
  // Why the content of a compressed file has ended early, or "".
  [[nodiscard]] const std::string& damage() const { return damage_; }

  // A writer without O_APPEND leaves a hole at the start of a file that was truncated under it.
  [[nodiscard]] std::int64_t count_leading_nuls();

 private:
  [[nodiscard]] std::size_t decompress(std::span<char> into);

  std::shared_ptr<const File> file_;
  FileStatus status_;
  Codec codec_ = Codec::none;
  bool is_unreadable_ = false;
  std::unique_ptr<StreamDecoder> decoder_;
  std::string packed_;
  std::size_t packed_used_ = 0;
  FilePosition packed_end_;
  std::int64_t decoded_ = 0;
  std::string damage_;
};

}  // namespace bark
