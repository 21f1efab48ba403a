#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <span>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/units.hpp"
#include "base/wire.hpp"
#include "codec/compression.hpp"
#include "codec/xerial.hpp"

namespace bark {
namespace {

[[noreturn]] void fail_malformed(Codec codec) {
  fail(ErrorKind::damaged, "its {} data is malformed", name_of(codec));
}

void check_limit(std::size_t size, std::size_t limit) {
  if (size <= limit) return;
  fail(ErrorKind::failure, "it is too large: over {} when decompressed",
       format_size(static_cast<std::int64_t>(limit)));
}

// Room for the next piece of output. It reaches one byte past the limit, which tells a stream that
// ends at the limit from one that goes on.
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

LZ4F_dctx* new_lz4_context() {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0) {
    throw std::bad_alloc();
  }
  return context;
}

void decompress_lz4(std::string_view packed, Buffer& out, std::size_t limit) {
  // A context that met a bad frame keeps some of it through a reset, so none is reused.
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context(
      new_lz4_context(), LZ4F_freeDecompressionContext);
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

void decompress(Codec codec, std::string_view packed, Buffer& out, std::size_t limit) {
  out.clear();
  switch (codec) {
    case Codec::none:
      out.append(packed);
      break;
    case Codec::gzip:
      decompress_gzip(packed, out, limit);
      break;
    case Codec::snappy:
      decompress_snappy(packed, out, limit);
      break;
    case Codec::lz4:
      decompress_lz4(packed, out, limit);
      break;
    case Codec::zstd:
      decompress_zstd(packed, out, limit);
      break;
  }
  check_limit(out.size(), limit);
}

}  // namespace bark
