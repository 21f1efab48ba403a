#include "text/text_decoder.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/limits.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

using Encoding = TextDecoder::Encoding;
using namespace std::string_view_literals;

struct ByteOrderMark {
  std::string_view bytes;
  std::size_t unit_bytes;
  bool big_endian;
};

// The little-endian mark of UTF-32 starts with that of UTF-16, so it must come first.
constexpr std::array<ByteOrderMark, 5> byte_order_marks{{{utf8_mark, 1, false},
                                                         {"\xff\xfe\0\0"sv, 4, false},
                                                         {"\0\0\xfe\xff"sv, 4, true},
                                                         {"\xff\xfe", 2, false},
                                                         {"\xfe\xff", 2, true}}};

// How far to look for the end of the first line.
constexpr std::size_t first_line_bytes = 4 * kib;

// Unmarked text is UTF-16 if its first line has zeros on one side of its pairs, and either ends in
// such a pair or has no end in sight and is mostly made of them.
std::optional<Encoding> encoding_by_zeros(std::string_view text, char line_end, Flow flow) {
  const bool seen_all = flow == Flow::ended || text.size() >= first_line_bytes;
  text = text.substr(0, first_line_bytes);
  const std::size_t end = text.find(line_end, 1);
  const bool has_end = end != std::string_view::npos;
  if (has_end && text.find('\0') > end) return Encoding{};
  // An array on one line must not be kept waiting for the end of it.
  if (text.size() > 1 && text[0] == '[' && text[1] != '\0') return Encoding{};
  const std::size_t size = has_end ? (end | 1U) + 1 : text.size();
  if (!seen_all && (!has_end || size > text.size())) return std::nullopt;
  if (size > text.size() || size % 2 != 0) return Encoding{};
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < size; ++at) zeros.at(at % 2) += text[at] == '\0' ? 1 : 0;
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  const bool big_endian = zeros[0] > zeros[1];
  const bool likely = has_end ? text[end ^ 1U] == '\0' && (end % 2 == 1) == big_endian
                              : more * 4 > size && size >= 4;
  return likely && fewer * 4 < more ? Encoding{2, big_endian} : Encoding{};
}

// Nothing if more of the text must be seen.
std::optional<Encoding> detect_encoding(std::string_view text, std::optional<char> line_end,
                                        Flow flow) {
  for (const ByteOrderMark& mark : byte_order_marks) {
    if (text.starts_with(mark.bytes)) {
      return Encoding{mark.unit_bytes, mark.big_endian, mark.bytes.size()};
    }
    if (flow == Flow::open && mark.bytes.starts_with(text)) return std::nullopt;
  }
  return line_end ? encoding_by_zeros(text, *line_end, flow) : Encoding{};
}

std::uint32_t code_unit_at(std::string_view units, std::size_t at, const Encoding& encoding) {
  std::uint32_t unit = 0;
  for (std::size_t i = 0; i < encoding.unit_bytes; ++i) {
    const std::size_t place = encoding.big_endian ? i : encoding.unit_bytes - 1 - i;
    unit = unit << 8U | static_cast<std::uint8_t>(units[at + place]);
  }
  return unit;
}

}  // namespace

bool starts_with_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::size_t TextDecoder::decode(Buffer& text, std::size_t done, Flow flow) {
  if (!encoding_) {
    encoding_ = detect_encoding(text.view(), line_end_, flow);
    if (!encoding_) return 0;
    text.drop_front(encoding_->mark_bytes);
  }
  if (encoding_->unit_bytes > 1) transcode(text, done + undecided_, flow);
  if (line_ends_ == LineEnds::keep) return text.size();
  done = unify_line_ends(text, done, flow);
  undecided_ = text.size() - done;
  return done;
}

void TextDecoder::transcode(Buffer& text, std::size_t from, Flow flow) {
  const Encoding encoding = encoding_.value_or(Encoding{});
  const std::size_t width = encoding.unit_bytes;
  units_.append(text.view().substr(from));
  text.truncate(from);
  const std::string_view units = units_.view();
  char* out = text.room(units.size() * 2);
  std::size_t at = 0;
  for (; at + width <= units.size(); at += width) {
    std::uint32_t code = code_unit_at(units, at, encoding);
    if (code >> 10U == 0xd800U >> 10U) {
      const bool has_next = at + 2 * width <= units.size();
      if (!has_next && flow == Flow::open) break;
      const std::uint32_t low = has_next ? code_unit_at(units, at + width, encoding) : 0;
      if (low >> 10U == 0xdc00U >> 10U) {
        code = 0x10000 + ((code & 0x3ffU) << 10U | (low & 0x3ffU));
        at += width;
      }
    }
    out = put_utf8(out, code);
  }
  text.end_at(out);
  units_.drop_front(at);
  if (flow == Flow::open) return;
  text.append(units_.view());
  units_.clear();
}

std::size_t TextDecoder::unify_line_ends(Buffer& text, std::size_t from, Flow flow) {
  const std::string_view all = text.view();
  std::size_t cr = all.find('\r', from);
  if (!lone_cr_ends_line_) {
    const std::size_t horizon = std::min(cr, all.size()) + first_line_bytes;
    if (all.find('\n', from) < horizon) {
      lone_cr_ends_line_ = false;
    } else if (cr != std::string_view::npos) {
      if (flow == Flow::open && all.size() < horizon) return cr;
      lone_cr_ends_line_ = true;
    }
  }
  if (cr == std::string_view::npos) return all.size();
  char* out = text.data() + cr;
  bool waiting = false;
  while (cr < all.size()) {
    const std::size_t next = std::min(all.find('\r', cr + 1), all.size());
    const bool last = cr + 1 == all.size();
    waiting = last && flow == Flow::open;
    if (last || all[cr + 1] != '\n') {
      *out++ = !waiting && (last || lone_cr_ends_line_ == true) ? '\n' : '\r';
    }
    std::memmove(out, all.data() + cr + 1, next - cr - 1);
    out += next - cr - 1;
    cr = next;
  }
  text.end_at(out);
  return text.size() - (waiting ? 1 : 0);
}

}  // namespace bark
