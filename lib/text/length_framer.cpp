#include "text/length_framer.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/wire.hpp"

namespace bark {

Framer::Result LengthFramer::split(std::string_view text, InputState state,
                                   std::vector<Piece>& pieces) {
  constexpr std::size_t prefix = sizeof(std::int32_t);
  std::size_t at = std::min(discarding_, text.size());
  discarding_ -= at;
  while (text.size() - at >= prefix && pieces.size() < max_run_records) {
    const auto length = load_big<std::int32_t>(text.data() + at);
    if (length < -1) {
      if (!pieces.empty()) return {at};
      // No later record can be found, so this cannot be skipped as a bad line.
      fail(ErrorKind::bad_input, "record {} has the length {}", count_ + 1, length);
    }
    const auto size = static_cast<std::size_t>(std::max(length, 0));
    if (size > limit_.safe_bytes()) {
      discarding_ = size;
      return {at + prefix, limit_.exceeded_at(++count_)};
    }
    if (text.size() - at - prefix < size) break;
    pieces.push_back({length < 0 ? std::string_view() : text.substr(at + prefix, size), ++count_});
    at += prefix + size;
  }
  const bool is_cut = at < text.size() || discarding_ > 0;
  if (state == InputState::open || !pieces.empty() || !is_cut) return {at};
  if (discarding_ == 0) ++count_;
  discarding_ = 0;
  return {text.size(), BadLine{count_, text.substr(at), "the input ends inside this record"}};
}

}  // namespace bark
