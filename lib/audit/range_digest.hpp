#pragma once

#include <nettle/sha2.h>

#include <string>

#include "base/buffer.hpp"
#include "record/record.hpp"

namespace bark {

// The SHA-256 of a run of records, as bark-seal(5) defines it.
class RangeDigest {
 public:
  RangeDigest() { sha256_init(&context_); }

  void add(const Record& record);
  [[nodiscard]] std::int64_t records() const { return records_; }
  // Returns the digest in lower-case hex, and resets this object.
  [[nodiscard]] std::string finish();

 private:
  void add_field(const NullableBytes& field);
  void hash(std::string_view bytes);

  sha256_ctx context_{};
  Buffer pending_;  // collects small fields, since each call to the hash has a fixed cost
  std::int64_t records_ = 0;
};

}  // namespace bark
