#include "jobs/follow/checkpoint.hpp"

#include "base/error.hpp"
#include "base/wire.hpp"
#include "codec/digest.hpp"

namespace bark {
namespace {

template <class Wire, class State>
void follow_state_fields(Wire& wire, State& state) {
  auto& at = state.checkpoint;
  wire(state.path, state.label, state.rotated_shape, state.is_gone, at.start, at.offset, at.line,
       at.short_head, at.head, at.tail, at.inode, at.born, at.modified, at.history_end, at.is_copy,
       at.framer_state, at.last_time);
}

}  // namespace

std::string FollowState::encode() const {
  WireWriter wire;
  follow_state_fields(wire, *this);
  return wire.bytes();
}

FollowState FollowState::decode(std::string_view bytes, const Path& source) {
  WireReader wire(bytes);
  FollowState state;
  follow_state_fields(wire, state);
  if (!wire.ok() || state.checkpoint.start < 0 ||
      state.checkpoint.offset < state.checkpoint.start) {
    fail(ErrorKind::damaged, "{} is not the position of a followed file", source);
  }
  return state;
}

std::string checkpoint_digest(std::string_view bytes) {
  constexpr std::size_t digits = 16;
  return sha256(bytes).substr(0, digits);
}

}  // namespace bark
