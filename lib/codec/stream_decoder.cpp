#include "codec/stream_decoder.hpp"

#include <zlib.h>
#include <zstd.h>

#include "base/error.hpp"

namespace bark {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b\x08";
constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";

class GzipDecoder final : public StreamDecoder {
 public:
  explicit GzipDecoder(std::string name) : StreamDecoder(Codec::gzip, std::move(name)) {
    constexpr int gzip_window = 15 + 16;
    if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

 private:
  Step step(std::string_view& packed, std::span<char> into) override {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream_.avail_in = static_cast<uInt>(packed.size());
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = static_cast<uInt>(into.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    packed.remove_prefix(packed.size() - stream_.avail_in);
    Step step{into.size() - stream_.avail_out, result == Z_STREAM_END};
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      step.problem = stream_.msg != nullptr ? stream_.msg : zError(result);
    }
    if (step.ends_member) inflateReset(&stream_);
    return step;
  }

  z_stream stream_{};
};

// zstd refuses a frame whose window is over 128 MiB.
class ZstdDecoder final : public StreamDecoder {
 public:
  explicit ZstdDecoder(std::string name) : StreamDecoder(Codec::zstd, std::move(name)) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  Step step(std::string_view& packed, std::span<char> into) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    packed.remove_prefix(in.pos);
    return {out.pos, result == 0, ZSTD_isError(result) != 0 ? ZSTD_getErrorName(result) : nullptr};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

Codec codec_of_file(std::string_view head) {
  if (head.starts_with(gzip_magic)) return Codec::gzip;
  return head.starts_with(zstd_magic) ? Codec::zstd : Codec::none;
}

bool may_become_magic(std::string_view head) {
  return codec_of_file(head) == Codec::none &&
         (gzip_magic.starts_with(head) || zstd_magic.starts_with(head));
}

std::unique_ptr<StreamDecoder> StreamDecoder::open(Codec codec, std::string name) {
  if (codec == Codec::gzip) return std::make_unique<GzipDecoder>(std::move(name));
  return std::make_unique<ZstdDecoder>(std::move(name));
}

std::size_t StreamDecoder::decode(std::string_view& packed, std::span<char> into) {
  while (problem_ == nullptr) {
    if (packed.empty() && !is_inside_member_) return 0;
    const Step done = step(packed, into);
    is_inside_member_ = !done.ends_member;
    problem_ = done.problem;
    if (done.written > 0 || (packed.empty() && problem_ == nullptr)) return done.written;
  }
  fail(ErrorKind::bad_input, "{}: its {} data is malformed: {}", name_, name_of(codec_), problem_);
}

void StreamDecoder::check_complete() const {
  if (!is_inside_member_) return;
  fail(ErrorKind::bad_input, "{}: its {} data is cut short", name_, name_of(codec_));
}

}  // namespace bark
