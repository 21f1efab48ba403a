#include "text/delimited_framer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/utf8.hpp"
#include "json/scanner.hpp"

namespace bark {

inline const char* DelimitedFramer::find_delimiter(const char* from, const char* end) const {
  const auto size = static_cast<std::size_t>(end - from);
  if (size == 0 || delimiter_.empty()) return nullptr;
  return static_cast<const char*>(delimiter_.size() == 1
                                      ? std::memchr(from, delimiter_[0], size)
                                      : memmem(from, size, delimiter_.data(), delimiter_.size()));
}

[[gnu::always_inline]] inline bool DelimitedFramer::add_record(std::string_view bytes,
                                                               std::vector<Piece>& pieces) {
  ++line_;
  if (std::exchange(discarding_, false)) return true;
  if (bytes.size() > limit_.safe_bytes()) {
    const bool fits = limit_.allows(bytes);
    limit_.restart();
    if (!fits) return false;
  }
  if (blank_lines_ == BlankLines::drop) {
    // Files that were joined with cat have byte-order marks in the middle.
    if (bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    if (std::ranges::all_of(bytes, is_json_space)) return true;
  }
  // Build the element in place. A copy from the stack stalls the CPU for longer than the search
  // takes.
  Piece& piece = pieces.emplace_back();
  piece.bytes = {bytes.data(), bytes.size()};
  piece.line = line_;
  return true;
}

Framer::Result DelimitedFramer::split(std::string_view text, InputState state,
                                      std::vector<Piece>& pieces) {
  const char* const end = text.data() + text.size();
  const char* start = text.data();
  const auto consumed = [&] { return static_cast<std::size_t>(start - text.data()); };
  for (const char* from = start + std::exchange(searched_, 0);; from = start) {
    const char* const found = find_delimiter(from, end);
    if (found == nullptr) break;
    const bool fits = add_record({start, found}, pieces);
    start = found + delimiter_.size();
    if (!fits) return {consumed(), limit_.exceeded_at(line_)};
    if (pieces.size() == max_run_records) return {consumed()};
  }
  if (state == InputState::open) {
    Result rest = split_unfinished({start, end});
    rest.consumed += consumed();
    return rest;
  }
  const bool one_more = delimiter_.empty() ? line_ == 0 : start != end;
  if (one_more && !add_record({start, end}, pieces))
    return {text.size(), limit_.exceeded_at(line_)};
  return {text.size()};
}

Framer::Result DelimitedFramer::split_unfinished(std::string_view rest) {
  // The last few bytes may be the start of a delimiter.
  const std::size_t partial_delimiter = std::min(rest.size(), std::max(delimiter_.size(), 1UL) - 1);
  const std::size_t searched = rest.size() - partial_delimiter;
  if (discarding_) return {searched};
  if (!limit_.allows(rest.substr(0, searched))) {
    limit_.restart();
    discarding_ = true;
    return {searched, limit_.exceeded_at(line_ + 1)};
  }
  searched_ = searched;
  return {};
}

}  // namespace bark
