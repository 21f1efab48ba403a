#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/wire.hpp"
#include "codec/compression.hpp"
#include "codec/xerial.hpp"

namespace bark {
namespace {

class Deflater {
 public:
  Deflater() {
    constexpr int gzip_window = 15 + 16;
    // The fastest level: the default is a third as quick, and zstd is there for those who want
    // smaller files.
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc();
    }
  }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  void run(std::string_view plain, Buffer& out) {
    deflateReset(&stream_);
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(plain.data()));
    stream_.avail_in = static_cast<uInt>(plain.size());
    stream_.avail_out = static_cast<uInt>(deflateBound(&stream_, plain.size()));
    stream_.next_out = reinterpret_cast<Bytef*>(out.room(stream_.avail_out));
    if (deflate(&stream_, Z_FINISH) != Z_STREAM_END)
      fail(ErrorKind::failure, "gzip cannot compress");
    out.grow(stream_.total_out);
  }

 private:
  z_stream stream_{};
};

void compress_gzip(std::string_view plain, Buffer& out) {
  thread_local Deflater deflater;
  deflater.run(plain, out);
}

void compress_snappy(std::string_view plain, Buffer& out) {
  out.append(xerial_header);
  while (!plain.empty()) {
    const std::string_view chunk = plain.substr(0, 32 * kib);
    char* at = out.room(4 + snappy::MaxCompressedLength(chunk.size()));
    std::size_t size = 0;
    snappy::RawCompress(chunk.data(), chunk.size(), at + 4, &size);
    store_big(at, static_cast<std::uint32_t>(size));
    out.grow(4 + size);
    plain.remove_prefix(chunk.size());
  }
}

void compress_lz4(std::string_view plain, Buffer& out) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockSizeID = LZ4F_max64KB;
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // Kafka rejects linked blocks
  const std::size_t bound = LZ4F_compressFrameBound(plain.size(), &preferences);
  const std::size_t size =
      LZ4F_compressFrame(out.room(bound), bound, plain.data(), plain.size(), &preferences);
  if (LZ4F_isError(size) != 0) fail(ErrorKind::failure, "lz4: {}", LZ4F_getErrorName(size));
  out.grow(size);
}

void compress_zstd(std::string_view plain, Buffer& out) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  const std::size_t bound = ZSTD_compressBound(plain.size());
  const std::size_t size = ZSTD_compressCCtx(context.get(), out.room(bound), bound, plain.data(),
                                             plain.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) fail(ErrorKind::failure, "zstd: {}", ZSTD_getErrorName(size));
  out.grow(size);
}

}  // namespace

Codec parse_codec(std::string_view name) {
  const auto* found = std::ranges::find(codec_names, name);
  if (found == codec_names.end()) {
    fail(ErrorKind::usage, "{} is not a codec; use none, gzip, snappy, lz4 or zstd", quote(name));
  }
  return static_cast<Codec>(found - codec_names.begin());
}

void compress(Codec codec, std::string_view plain, Buffer& out) {
  switch (codec) {
    case Codec::none:
      return out.append(plain);
    case Codec::gzip:
      return compress_gzip(plain, out);
    case Codec::snappy:
      return compress_snappy(plain, out);
    case Codec::lz4:
      return compress_lz4(plain, out);
    case Codec::zstd:
      return compress_zstd(plain, out);
  }
}

}  // namespace bark
