#include "codec/compression.hpp"

#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <span>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "base/wire.hpp"

namespace bark {
namespace {

// Java clients frame snappy data with this header (a magic and two versions), followed by chunks of
// a 32-bit length and a raw block. librdkafka writes one raw block with no framing.
constexpr std::string_view xerial_header{"\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16};
constexpr std::string_view xerial_magic = xerial_header.substr(0, 8);

class Deflater {
 public:
  Deflater() {
    constexpr int gzip_window = 15 + 16;
    // The default level is three times slower, and zstd suits users who want smaller files.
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

[[noreturn]] void fail_malformed(Codec codec) {
  fail(ErrorKind::damaged, "its {} data is malformed", name_of(codec));
}

void check_limit(std::size_t size, std::size_t limit) {
  if (size <= limit) return;
  fail(ErrorKind::failure, "it is too large: over {} when decompressed",
       format_size(static_cast<std::int64_t>(limit)));
}

// Returns space for more output. The space reaches one byte past the limit, to distinguish a stream
// that ends at the limit from a longer one.
std::span<char> next_room(Buffer& out, std::size_t limit) {
  check_limit(out.size(), limit);
  const std::size_t size = std::min(std::max<std::size_t>(out.capacity() - out.size(), 64 * kib),
                                    limit + 1 - out.size());
  return {out.room(size), size};
}

void decompress_gzip(std::string_view packed, Buffer& out, std::size_t limit) {
  thread_local const auto state = std::make_unique<inflate_state>();
  do {  // a gzip stream may have several members
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_GZIP;
    state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
    state->avail_in = static_cast<std::uint32_t>(packed.size());
    while (state->block_state != ISAL_BLOCK_FINISH) {
      const std::span<char> room = next_room(out, limit);
      state->next_out = reinterpret_cast<std::uint8_t*>(room.data());
      state->avail_out = static_cast<std::uint32_t>(room.size());
      if (isal_inflate(state.get()) != ISAL_DECOMP_OK) fail_malformed(Codec::gzip);
      out.grow(room.size() - state->avail_out);
      const bool starved = state->avail_out != 0 && state->block_state != ISAL_BLOCK_FINISH;
      if (starved) fail_malformed(Codec::gzip);
    }
    packed.remove_prefix(packed.size() - state->avail_in);
  } while (!packed.empty());
}

void decompress_snappy_block(std::string_view block, Buffer& out, std::size_t limit) {
  constexpr std::size_t best_ratio = 22;  // three bytes of snappy stand for at most 64
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) ||
      size > block.size() * best_ratio) {
    fail_malformed(Codec::snappy);
  }
  check_limit(out.size() + size, limit);
  if (!snappy::RawUncompress(block.data(), block.size(), out.room(size))) {
    fail_malformed(Codec::snappy);
  }
  out.grow(size);
}

void decompress_snappy(std::string_view packed, Buffer& out, std::size_t limit) {
  if (!packed.starts_with(xerial_magic)) return decompress_snappy_block(packed, out, limit);
  WireReader wire(packed);
  while (wire.ok() && !wire.rest().empty()) {
    if (wire.rest().starts_with(xerial_magic)) {
      wire.take(xerial_header.size());
      continue;
    }
    std::uint32_t size = 0;
    wire(size);
    decompress_snappy_block(wire.take(size), out, limit);
  }
  if (!wire.ok()) fail_malformed(Codec::snappy);
}

void decompress_lz4(std::string_view packed, Buffer& out, std::size_t limit) {
  // A reset does not fully clear a context that has seen a bad frame, so contexts are not reused.
  LZ4F_dctx* created = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&created, LZ4F_VERSION)) != 0)
    throw std::bad_alloc();
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context(
      created, LZ4F_freeDecompressionContext);
  for (std::size_t wanted = 1; wanted != 0;) {
    const std::span<char> room = next_room(out, limit);
    std::size_t made = room.size();
    std::size_t used = packed.size();
    wanted = LZ4F_decompress(context.get(), room.data(), &made, packed.data(), &used, nullptr);
    if (LZ4F_isError(wanted) != 0 || made + used == 0) fail_malformed(Codec::lz4);
    out.grow(made);
    packed.remove_prefix(used);
  }
}

void decompress_zstd(std::string_view packed, Buffer& out, std::size_t limit) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  for (std::size_t wanted = 1; wanted != 0 || input.pos < input.size;) {
    const std::span<char> room = next_room(out, limit);
    ZSTD_outBuffer output{room.data(), room.size(), 0};
    const std::size_t before = input.pos;
    wanted = ZSTD_decompressStream(context.get(), &output, &input);
    if (ZSTD_isError(wanted) != 0 || (output.pos == 0 && input.pos == before)) {
      fail_malformed(Codec::zstd);
    }
    out.grow(output.pos);
  }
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

void decompress(Codec codec, std::string_view packed, Buffer& out, std::size_t limit) {
  out.clear();
  if (codec == Codec::none) out.append(packed);
  if (codec == Codec::gzip) decompress_gzip(packed, out, limit);
  if (codec == Codec::snappy) decompress_snappy(packed, out, limit);
  if (codec == Codec::lz4) decompress_lz4(packed, out, limit);
  if (codec == Codec::zstd) decompress_zstd(packed, out, limit);
  check_limit(out.size(), limit);
}

}  // namespace bark
