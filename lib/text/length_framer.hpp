#pragma once

#include "text/framer.hpp"

namespace bark {

// Reads records that each follow a big-endian length of 32 bits. A length of -1 is a tombstone.
class LengthFramer final : public Framer {
 public:
  explicit LengthFramer(RawRecordLimit limit) : limit_(limit) {}

  [[nodiscard]] Result split(std::string_view text, InputState state,
                             std::vector<Piece>& pieces) override;

 private:
  RawRecordLimit limit_;
  std::int64_t count_ = 0;
  std::size_t discarding_ = 0;  // the bytes that are left of a record that was too long
};

}  // namespace bark
