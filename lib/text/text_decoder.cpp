#include "text/text_decoder.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <cstring>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/utf8.hpp"
#include "base/wire.hpp"

namespace bark {
namespace {

using Encoding = TextDecoder::Encoding;
using namespace std::string_view_literals;

// The little-endian mark of UTF-32 starts with that of UTF-16, so it must come first.
constexpr std::array<Encoding, 5> marked_encodings{{{1, false, utf8_mark},
                                                    {4, false, "\xff\xfe\0\0"sv},
                                                    {4, true, "\0\0\xfe\xff"sv},
                                                    {2, false, "\xff\xfe"},
                                                    {2, true, "\xfe\xff"}}};

// The guesses about the encoding and the line ends look at no more than this many bytes.
constexpr std::size_t first_line_bytes = 4 * kib;

// Guesses that text with no mark is UTF-16 if its first line has zeros at mostly even or mostly odd
// positions. The line's end must be such a pair too; with no end in sight, most pairs must be.
std::optional<Encoding> encoding_by_zeros(std::string_view text, char line_end, InputState state) {
  const bool seen_all = state == InputState::ended || text.size() >= first_line_bytes;
  text = text.substr(0, first_line_bytes);
  const std::size_t end = text.find(line_end, 1);
  const bool has_end = end != std::string_view::npos;
  if (has_end && text.find('\0') > end) return Encoding{};
  // A one-line JSON array should stream, so do not wait for the end of its line.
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

// Returns nullopt if it needs more text.
std::optional<Encoding> detect_encoding(std::string_view text, std::optional<char> line_end,
                                        InputState state) {
  for (const Encoding& encoding : marked_encodings) {
    if (text.starts_with(encoding.bom)) return encoding;
    if (state == InputState::open && encoding.bom.starts_with(text)) return std::nullopt;
  }
  return line_end ? encoding_by_zeros(text, *line_end, state) : Encoding{};
}

std::string name_of_wide(const Encoding& encoding) {
  return format("UTF-{}{}", 8 * encoding.unit_bytes, encoding.big_endian ? "BE" : "LE");
}

std::shared_ptr<void> open_converter(const std::string& to, const std::string& from) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) != -1) return {converter, iconv_close};
  const std::string& name = to == "UTF-8" ? from : to;
  if (errno != EINVAL) fail_system(errno, "cannot convert {}", name);
  fail(ErrorKind::usage, "{} is not an encoding; 'iconv -l' lists them", quote(name));
}

std::uint32_t code_unit_at(const char* at, const Encoding& encoding) {
  const std::uint32_t unit =
      encoding.unit_bytes == 2 ? load_big<std::uint16_t>(at) : load_big<std::uint32_t>(at);
  return encoding.big_endian
             ? unit
             : boost::endian::endian_reverse(unit) >> (32 - 8 * encoding.unit_bytes);
}

}  // namespace

bool starts_with_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string encode_text(const std::string& encoding, std::string_view text) {
  const std::shared_ptr<void> converter = open_converter(encoding, "UTF-8");
  std::string encoded;
  // Only the first conversion writes a byte-order mark.
  for (int pass = 0; pass < 2; ++pass) {
    std::string plain(text);
    encoded.assign(8 * plain.size() + 8, '\0');
    char* in = plain.data();
    char* out = encoded.data();
    std::size_t in_left = plain.size();
    std::size_t out_left = encoded.size();
    if (iconv(converter.get(), &in, &in_left, &out, &out_left) == SIZE_MAX) {
      fail(ErrorKind::usage, "{} cannot be written in {}", quote(text), encoding);
    }
    encoded.resize(encoded.size() - out_left);
  }
  return encoded;
}

std::optional<std::string> encoding_by_mark(std::string_view bytes) {
  const std::optional<Encoding> found = detect_encoding(bytes, std::nullopt, InputState::ended);
  return found && found->unit_bytes > 1 ? std::optional(name_of_wide(*found)) : std::nullopt;
}

std::size_t TextDecoder::decode(Buffer& text, std::size_t done, InputState state) {
  if (!encoding_) {
    encoding_ = detect_encoding(text.view(), line_end_, state);
    if (!encoding_) return 0;
    text.drop_front(encoding_->bom.size());
    if (encoding_->unit_bytes > 1) {
      converter_ = open_converter("UTF-8", name_of_wide(*encoding_));
    } else if (given_ && encoding_->bom.empty()) {
      converter_ = open_converter("UTF-8", *given_);
    }
  }
  if (converter_) transcode(text, done + pending_bytes_, state);
  if (line_ends_ == LineEnds::keep) return text.size();
  done = unify_line_ends(text, done, state);
  pending_bytes_ = text.size() - done;
  return done;
}

void TextDecoder::transcode(Buffer& text, std::size_t from, InputState state) {
  units_.append(text.view().substr(from));
  text.truncate(from);
  const std::size_t width = encoding_->unit_bytes;
  char* in = units_.data();
  std::size_t in_left = units_.size();
  // In TSCII, the worst case, one byte stands for four characters.
  std::size_t out_left = (width > 1 ? 2 : 12) * in_left;
  char* out = text.room(out_left);
  while (in_left >= width && iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX) {
    if (in_left < width || (errno == EINVAL && state == InputState::open)) break;
    // iconv() stops at an invalid unit, such as a lone surrogate. Keep its number, to lose no data.
    if (width > 1) {
      out = put_utf8(out, code_unit_at(in, *encoding_));
    } else {
      *out++ = '\xff';
    }
    in += width;
    in_left -= width;
  }
  text.end_at(out);
  units_.drop_front(units_.size() - in_left);
  if (state == InputState::open) return;
  text.append(units_.view());
  units_.clear();
}

std::size_t TextDecoder::unify_line_ends(Buffer& text, std::size_t from, InputState state) {
  const std::string_view all = text.view();
  std::size_t cr = all.find('\r', from);
  if (!lone_cr_ends_line_) {
    const std::size_t horizon = std::min(cr, all.size()) + first_line_bytes;
    if (all.find('\n', from) < horizon) {
      lone_cr_ends_line_ = false;
    } else if (cr != std::string_view::npos) {
      if (state == InputState::open && all.size() < horizon) return cr;
      lone_cr_ends_line_ = true;
    }
  }
  if (cr == std::string_view::npos) return all.size();
  char* out = text.data() + cr;
  bool waiting = false;
  while (cr < all.size()) {
    const std::size_t next = std::min(all.find('\r', cr + 1), all.size());
    const bool last = cr + 1 == all.size();
    waiting = last && state == InputState::open;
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
