#include "record/headers.hpp"

#include "record/field.hpp"

namespace bark {
namespace {

bool read_count(std::string_view& rest, std::int64_t& count) {
  const char* at = rest.data();
  const bool ok = get_varint(at, rest.data() + rest.size(), count);
  rest.remove_prefix(static_cast<std::size_t>(at - rest.data()));
  return ok;
}

bool read_header(std::string_view& rest, Header& header) {
  const char* at = rest.data();
  const char* end = at + rest.size();
  NullableBytes name;
  if (!get_field(at, end, name) || !name || !get_field(at, end, header.value)) return false;
  header.name = *name;
  rest = {at, end};
  return true;
}

}  // namespace

Headers::Iterator::Iterator(std::string_view encoded) : rest_(encoded) {
  std::int64_t count = 0;
  ended_ = !read_count(rest_, count) || !read_header(rest_, header_);
}

Headers::Iterator& Headers::Iterator::operator++() {
  ended_ = !read_header(rest_, header_);
  return *this;
}

bool Headers::well_formed(std::string_view encoded) {
  std::int64_t count = 0;
  if (!read_count(encoded, count)) return false;
  for (Header header; count > 0 && read_header(encoded, header);) --count;
  return count == 0 && encoded.empty();
}

void HeadersBuilder::add(std::string_view name, NullableBytes value) {
  const std::size_t lead = bytes_.empty() ? max_varint_bytes : 0;
  char* out = bytes_.room(lead + field_size(name) + field_size(value)) + lead;
  bytes_.end_at(put_field(put_field(out, name), value));
  ++count_;
}

void HeadersBuilder::add(Headers headers) {
  for (const Header& header : headers) add(header.name, header.value);
}

void HeadersBuilder::clear() {
  bytes_.clear();
  count_ = 0;
}

Headers HeadersBuilder::headers() {
  if (count_ == 0) return {};
  const std::size_t start = max_varint_bytes - varint_size(count_);
  put_varint(bytes_.data() + start, count_);
  return Headers(bytes_.view().substr(start));
}

}  // namespace bark
