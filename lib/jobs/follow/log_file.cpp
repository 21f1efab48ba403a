#include "jobs/follow/log_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

constexpr std::size_t magic_bytes = 4;
constexpr std::int64_t log_block_bytes = 64 * kib;

}  // namespace

LogFile::LogFile(std::shared_ptr<const File> file)
    : file_(std::move(file)), status_(file_->status()) {
  constexpr std::size_t longest_magic = 10;
  const std::string head = file_->read_at({}, longest_magic);
  codec_ = codec_of_file(head);
  is_unreadable_ = head.starts_with(
                       "\xfd"
                       "7zXZ") ||
                   (head.starts_with("BZh") && head.ends_with("1AY&SY"));
  if (is_unreadable_) {
    damage_ = format("{} is compressed, but not with gzip or zstd", quote(file_->path().native()));
  }
}

std::optional<LogFile> LogFile::open(const Path& path) {
  std::optional<File> file = File::open_if_exists(path, Access::read);
  if (!file) return std::nullopt;
  return LogFile(std::make_shared<const File>(std::move(*file)));
}

std::size_t LogFile::decompress(std::span<char> into) try {
  while (damage_.empty()) {
    std::string_view rest = std::string_view(packed_).substr(packed_used_);
    const std::size_t size = decoder_->decode(rest, into);
    packed_used_ = packed_.size() - rest.size();
    decoded_ += static_cast<std::int64_t>(size);
    if (size > 0) return size;
    const std::string more = file_->read_at(packed_end_, log_block_bytes);
    if (more.empty()) {
      decoder_->check_complete();
      break;
    }
    packed_end_ = packed_end_ + std::ssize(more);
    packed_ = packed_.substr(std::exchange(packed_used_, 0)) + more;
  }
  return 0;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::bad_input) throw;
  damage_ = error.what();
  return 0;
}

std::size_t LogFile::read_at(std::int64_t offset, std::span<char> into) {
  if (is_unreadable_) return 0;
  if (!is_compressed()) return file_->read_at({offset}, into);
  if (!decoder_ || offset < decoded_) {
    decoder_ = StreamDecoder::open(codec_, printable(file_->path().native()));
    packed_.clear();
    damage_.clear();
    packed_used_ = 0;
    packed_end_ = {};
    decoded_ = 0;
  }
  for (std::string skipped; decoded_ < offset;) {
    skipped.resize(std::min(log_block_bytes, offset - decoded_));
    if (decompress(skipped) == 0) return 0;
  }
  std::size_t filled = 0;
  while (filled < into.size()) {
    const std::size_t size = decompress(into.subspan(filled));
    if (size == 0) break;
    filled += size;
  }
  return filled;
}

std::string LogFile::read_at(std::int64_t offset, std::size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(read_at(offset, std::span(bytes)));
  return bytes;
}

std::int64_t LogFile::count_leading_nuls() {
  // The byte-order mark of UTF-32BE starts with two.
  if (read_at(0, magic_bytes) != std::string(magic_bytes, '\0')) return 0;
  for (std::int64_t count = magic_bytes;; count += log_block_bytes) {
    const std::string block = read_at(count, log_block_bytes);
    const auto nuls =
        static_cast<std::int64_t>(std::min(block.find_first_not_of('\0'), block.size()));
    if (nuls < log_block_bytes) return count + nuls;
  }
}

}  // namespace bark
