#include "text/framer.hpp"

#include "base/format.hpp"
#include "base/units.hpp"

namespace bark {

BadLine PieceLimit::exceeded_at(std::int64_t line) const {
  return {line, std::nullopt,
          bark::format("the record is larger than the topic's max.message.bytes of {}",
                       format_size(static_cast<std::int64_t>(record_bytes)))};
}

}  // namespace bark
