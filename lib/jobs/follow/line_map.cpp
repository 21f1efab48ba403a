#include "jobs/follow/line_map.hpp"

#include <algorithm>
#include <limits>

#include "jobs/follow/checkpoint.hpp"

namespace bark {
namespace {

// A count that fits one byte lets the compiler compare a whole vector at once.
constexpr std::size_t counted_at_once = 240;

std::int64_t count_in_block(const char* block, char wanted) {
  std::uint8_t count = 0;
  for (std::size_t at = 0; at < counted_at_once; ++at) {
    count = static_cast<std::uint8_t>(count + (block[at] == wanted ? 1 : 0));
  }
  return count;
}

std::string_view tail_of(std::string_view bytes) {
  return bytes.substr(bytes.size() - std::min(bytes.size(), tail_bytes));
}

}  // namespace

LineMap::LineMap(Start start, std::string line_end, std::size_t unit_bytes,
                 std::size_t max_line_bytes)
    : start_(std::move(start)),
      line_end_(std::move(line_end)),
      unit_bytes_(unit_bytes),
      max_line_bytes_(max_line_bytes),
      base_(start_.offset - std::ssize(start_.tail)),
      searched_(start_.tail.size()) {
  bytes_.append(start_.tail);
}

void LineMap::append(std::string_view bytes) {
  if (rest().size() > max_line_bytes_ && find_next(searched_) == std::string_view::npos) {
    searched_ += (rest().size() - line_end_.size()) / unit_bytes_ * unit_bytes_;
  }
  const std::size_t dropped = searched_ - std::min(searched_, tail_bytes);
  bytes_.drop_front(dropped);
  base_ += static_cast<std::int64_t>(dropped);
  searched_ -= dropped;
  bytes_.append(bytes);
}

std::string_view LineMap::last_bytes() const { return tail_of(bytes_.view()); }

std::size_t LineMap::find_next(std::size_t from) const {
  for (std::size_t at = from;; ++at) {
    at = bytes_.view().find(line_end_, at);
    if (at == std::string_view::npos) return at;
    if ((at - from) % unit_bytes_ == 0) return at + line_end_.size();
  }
}

std::int64_t LineMap::count_rest() const {
  std::int64_t count = 0;
  for (std::size_t at = searched_; at < bytes_.size(); at = find_next(at)) ++count;
  return count;
}

void LineMap::move_to(std::size_t position, std::int64_t line) {
  searched_ = position;
  start_ = {line, base_ + static_cast<std::int64_t>(position),
            std::string(tail_of(bytes_.view().substr(0, position)))};
}

void LineMap::advance(std::int64_t line) {
  const std::string_view bytes = bytes_.view();
  std::int64_t reached = start_.line;
  std::size_t position = searched_;
  if (line_end_.size() == 1) {
    for (; position + counted_at_once <= bytes.size(); position += counted_at_once) {
      const std::int64_t count = count_in_block(bytes.data() + position, line_end_[0]);
      if (reached + count >= line) break;
      reached += count;
    }
    position = reached > start_.line ? bytes.rfind(line_end_[0], position - 1) + 1 : searched_;
  }
  for (; reached < line; ++reached) {
    const std::size_t next = find_next(position);
    if (next == std::string_view::npos) break;
    position = next;
  }
  if (reached > start_.line) move_to(position, reached);
}

void LineMap::advance_to_end() {
  advance(std::numeric_limits<std::int64_t>::max());
  if (start_.offset < end()) move_to(bytes_.size(), start_.line + 1);
}

}  // namespace bark
