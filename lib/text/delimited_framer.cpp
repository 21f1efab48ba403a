#include "text/delimited_framer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/quote.hpp"
#include "json/scanner.hpp"

namespace bark {

inline const char* DelimitedFramer::find_delimiter(const char* from, const char* end) const {
  const auto size = static_cast<std::size_t>(end - from);
  if (size == 0 || delimiter_.empty()) return nullptr;
  return static_cast<const char*>(delimiter_.size() == 1
                                      ? std::memchr(from, delimiter_[0], size)
                                      : memmem(from, size, delimiter_.data(), delimiter_.size()));
}

[[gnu::always_inline]] inline bool DelimitedFramer::take(std::string_view bytes,
                                                         std::vector<Piece>& pieces) {
  ++line_;
  if (std::exchange(discarding_, false)) return true;
  if (bytes.size() > limit_.sure_bytes()) {
    const bool fits = limit_.allows(bytes);
    limit_.restart();
    if (!fits) return false;
  }
  if (blank_lines_ == BlankLines::drop) {
    // Files that were joined with cat have their marks in the middle.
    if (bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    if (std::ranges::all_of(bytes, is_json_space)) return true;
  }
  // Built in place: a copy from the stack stalls the processor, and costs more than the search.
  Piece& piece = pieces.emplace_back();
  piece.bytes = {bytes.data(), bytes.size()};
  piece.line = line_;
  return true;
}

Framer::Cut DelimitedFramer::cut(std::string_view text, Flow flow, std::vector<Piece>& pieces) {
  const char* const end = text.data() + text.size();
  const char* start = text.data();
  const auto used = [&] { return static_cast<std::size_t>(start - text.data()); };
  for (const char* from = start + std::exchange(searched_, 0);; from = start) {
    const char* const found = find_delimiter(from, end);
    if (found == nullptr) break;
    const bool fits = take({start, found}, pieces);
    start = found + delimiter_.size();
    if (!fits) return {used(), limit_.exceeded_at(line_)};
    if (pieces.size() == most_pieces) return {used()};
  }
  if (flow == Flow::open) {
    Cut rest = cut_unfinished({start, end});
    rest.used += used();
    return rest;
  }
  const bool one_more = delimiter_.empty() ? line_ == 0 : start != end;
  if (one_more && !take({start, end}, pieces)) return {text.size(), limit_.exceeded_at(line_)};
  return {text.size()};
}

Framer::Cut DelimitedFramer::cut_unfinished(std::string_view rest) {
  // The last few bytes may be the start of a delimiter.
  const std::size_t doubtful = std::min(rest.size(), std::max(delimiter_.size(), 1UL) - 1);
  const std::size_t certain = rest.size() - doubtful;
  if (discarding_) return {certain};
  if (!limit_.allows(rest.substr(0, certain))) {
    limit_.restart();
    discarding_ = true;
    return {certain, limit_.exceeded_at(line_ + 1)};
  }
  searched_ = certain;
  return {};
}

}  // namespace bark
