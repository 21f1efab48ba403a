#include "maintain/key_hash.hpp"

#include <numeric>

#include "base/format.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

// As in the reference vectors, the key is the bytes 0 to 15 and the message counts up from 0.
template <class Hasher>
std::string digest_of_length(std::size_t length) {
  std::string message(length, '\0');
  std::iota(message.begin(), message.end(), '\0');
  const KeyHash hash = Hasher({0x0706050403020100, 0x0f0e0d0c0b0a0908})(message);
  return format("{:016x}{:016x}", boost::endian::endian_reverse(hash.low),
                boost::endian::endian_reverse(hash.high));
}

}  // namespace

TEST_CASE("SipHash-2-4 matches the published 128-bit vectors") {
  CHECK(digest_of_length<SipHash<2, 4>>(0) == "a3817f04ba25a8e66df67214c7550293");
  CHECK(digest_of_length<SipHash<2, 4>>(1) == "da87c1d86b99af44347659119b22fc45");
  CHECK(digest_of_length<SipHash<2, 4>>(2) == "8177228da4a45dc7fca38bdef60affe4");
}

TEST_CASE("the key hash matches OpenSSL's SipHash-1-3 for short, whole and partial words") {
  CHECK(digest_of_length<KeyHasher>(0) == "e77ebcb22788a5befd62db6add303001");
  CHECK(digest_of_length<KeyHasher>(1) == "fc6f370460d3eda85e0573cc2b2ff063");
  CHECK(digest_of_length<KeyHasher>(3) == "6bc5ccfa1edcf79f4823187712ebd743");
  CHECK(digest_of_length<KeyHasher>(4) == "0c784e71ac2b285a9f8e92e78fbf2c25");
  CHECK(digest_of_length<KeyHasher>(7) == "1084b923f2aae0c3a62f2ec80848ab77");
  CHECK(digest_of_length<KeyHasher>(8) == "aa12fee1d5e3dab4724f16ab35f9c799");
  CHECK(digest_of_length<KeyHasher>(63) == "4c5800e34efe426f079f6b0aa75260ad");
}

}  // namespace bark
