#include "codec/compression.hpp"

#include "base/limits.hpp"
#include "codec/crc32c.hpp"
#include "codec/frame.hpp"
#include "support/checks.hpp"
#include "support/random.hpp"

namespace bark {
namespace {

constexpr std::array compressing_codecs{Codec::gzip, Codec::snappy, Codec::lz4, Codec::zstd};

std::string compressed(Codec codec, std::string_view plain) {
  Buffer out;
  compress(codec, plain, out);
  return std::string(out.view());
}

std::string decompressed(Codec codec, std::string_view packed, std::size_t limit = 4 * mib) {
  Buffer out;
  decompress(codec, packed, out, limit);
  return std::string(out.view());
}

}  // namespace

TEST_CASE("CRC-32C has its check value, also in two pieces") {
  CHECK(crc32c("123456789") == 0xE3069283);
  CHECK(crc32c("6789", crc32c("12345")) == 0xE3069283);
}

TEST_CASE("each codec round-trips data around the sizes of its blocks") {
  Random random;
  for (const Codec codec : compressing_codecs) {
    for (const std::int64_t size : {std::int64_t{1}, 32 * kib, 64 * kib, 64 * kib + 1, 300 * kib}) {
      CAPTURE(name_of(codec));
      CAPTURE(size);
      for (const std::string& plain : {random.bytes(size), std::string(size, 'x')}) {
        CHECK((decompressed(codec, compressed(codec, plain)) == plain));
      }
    }
  }
}

TEST_CASE("a stream that is cut short never decodes as the complete data") {
  const std::string plain = Random().bytes(200);
  for (const Codec codec : compressing_codecs) {
    const std::string packed = compressed(codec, plain);
    // Snappy's header alone is a whole, empty stream.
    for (std::size_t size = codec == Codec::snappy ? 17 : 0; size < packed.size(); ++size) {
      CAPTURE(name_of(codec));
      CAPTURE(size);
      check_fails(ErrorKind::damaged, "malformed",
                  [&] { decompressed(codec, packed.substr(0, size)); });
    }
  }
}

TEST_CASE("data of exactly the limit passes, and one byte more is too large but not damage") {
  const std::string plain(200 * kib, '\0');
  for (const Codec codec : compressing_codecs) {
    CAPTURE(name_of(codec));
    const std::string packed = compressed(codec, plain);
    CHECK(decompressed(codec, packed, plain.size()).size() == plain.size());
    check_fails(ErrorKind::failure, "too large",
                [&] { decompressed(codec, packed, plain.size() - 1); });
  }
}

TEST_CASE("gzip, snappy and zstd streams may follow each other") {
  for (const Codec codec : {Codec::gzip, Codec::snappy, Codec::zstd}) {
    CHECK(decompressed(codec, compressed(codec, "one ") + compressed(codec, "two")) == "one two");
  }
}

TEST_CASE("a frame with any bit flipped does not open, and a newer one is refused") {
  const std::string frame = make_frame({"TEST", 1}, "payload");
  CHECK(open_frame({"TEST", 1}, frame + "padding") == "payload");
  for (std::size_t bit = 0; bit < frame.size() * 8; ++bit) {
    std::string flipped = frame;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    CHECK_FALSE(open_frame({"TEST", 1}, flipped).has_value());
  }
  check_fails(ErrorKind::failure, "upgrade bark", [] {
    return open_frame({"TEST", 1}, make_frame({"TEST", 2}, "")).has_value();
  });
}

}  // namespace bark
