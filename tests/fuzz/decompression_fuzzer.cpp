// A codec's number and any bytes: they are refused or stay within the limit, and they also survive
// a round trip.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "codec/compression.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  if (size == 0) return 0;
  const auto codec = static_cast<Codec>(1 + data[0] % 4);
  const std::string_view bytes(reinterpret_cast<const char*>(data + 1), size - 1);
  Buffer plain;
  try {
    decompress(codec, bytes, plain, mib);
    if (plain.size() > mib) std::abort();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged && error.kind() != ErrorKind::failure) std::abort();
  }
  Buffer packed;
  compress(codec, bytes, packed);
  decompress(codec, packed.view(), plain, max_batch_bytes);
  if (plain.view() != bytes) std::abort();
  return 0;
}
