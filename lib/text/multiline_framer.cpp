#include "text/multiline_framer.hpp"

#include <algorithm>
#include <utility>

namespace bark {

void MultilineFramer::close(std::string_view rest, std::vector<Piece>& pieces) {
  if (open_) pieces.push_back({rest.substr(0, open_->size), open_->line});
  open_.reset();
}

BadLine MultilineFramer::begin_discarding(std::int64_t line) {
  open_.reset();
  is_discarding_ = true;
  return limit_.exceeded_at(line);
}

Framer::Result MultilineFramer::split(std::string_view text, InputState state,
                                      std::vector<Piece>& pieces) {
  std::string_view rest = text;
  const auto consume_examined = [&] {
    rest.remove_prefix(examined_);
    searched_ -= std::exchange(examined_, 0);
    return text.size() - rest.size();
  };
  while (examined_ < rest.size() && pieces.size() < max_run_records) {
    const std::size_t end = std::min(rest.find('\n', searched_), rest.size());
    const bool is_complete = end < rest.size() || state == InputState::ended;
    const std::string_view line = rest.substr(examined_, end - examined_);
    searched_ = end;
    if (!is_complete && !is_inside_line_ && line.size() <= limit_.safe_bytes()) break;
    const bool is_blank = line.find_first_not_of(blanks) == std::string_view::npos;
    if (!std::exchange(is_inside_line_, !is_complete) && !is_blank && start_.occurs_in(line)) {
      close(rest, pieces);
      consume_examined();
      is_discarding_ = false;
    }
    if (!open_ && !is_discarding_ && !is_blank) open_ = OpenRecord{line_};
    if (open_ && !is_blank) open_->size = examined_ + line.size();
    const std::int64_t first_line = next_line();
    examined_ = searched_ = std::min(examined_ + line.size() + 1, rest.size());
    line_ += is_complete ? 1 : 0;
    if (open_ && open_->size > limit_.safe_bytes()) {
      return {consume_examined(), begin_discarding(first_line)};
    }
    // Endless blank lines must not be held.
    if (examined_ > limit_.safe_bytes() && is_blank) close(rest, pieces);
    if (!open_) consume_examined();
  }
  const bool has_all = pieces.size() < max_run_records;
  if (has_all && (std::exchange(is_paused_, false) || state == InputState::ended)) {
    close(rest, pieces);
    consume_examined();
  }
  return {text.size() - rest.size()};
}

}  // namespace bark
