#include "json/object.hpp"

#include <nettle/sha2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

#include "json/decimal.hpp"
#include "json/extents.hpp"
#include "json/scanner.hpp"

namespace bark {
namespace {

// Up to this size, a linear search is faster than sorting.
constexpr std::size_t max_unsorted_members = 16;

void append_length_prefixed(std::string_view bytes, std::string& out) {
  out += std::to_string(bytes.size());
  out += ':';
  out += bytes;
}

void append_canonical_number(const Decimal& number, std::string& out) {
  out += number.sign() < 0 ? '-' : '+';
  for (std::int64_t i = 0; i < number.digit_count(); ++i) {
    out += static_cast<char>('0' + number.digit(i));
  }
  out += 'e';
  out += std::to_string(number.magnitude());
  out += ';';
}

void append_canonical_scalar(JsonValue value, std::string& out) {
  Buffer scratch;
  if (value.kind() == JsonKind::string) return append_length_prefixed(value.string(scratch), out);
  if (value.kind() == JsonKind::number) return append_canonical_number(Decimal(value.text()), out);
  out += value.text();
}

// Replaces a long object with its hash, so that each enclosing object need not copy it again.
void digest_if_long(std::string& out, std::size_t start) {
  if (out.size() - start <= 256) return;
  sha256_ctx context{};
  sha256_init(&context);
  sha256_update(&context, out.size() - start, reinterpret_cast<const std::uint8_t*>(&out[start]));
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  out.resize(start);
  out += '#';
  out.append(digest.begin(), digest.end());
}

// Recurses inside one scan. JsonChildren would rescan a deep value at each level.
const char* scan_canonical(JsonScanner& scanner, const char* at, std::string& out) {
  const char* end = nullptr;
  if (*at == '[') {
    out += '[';
    end =
        scanner.array(at, 0, [&](const char* from) { return scan_canonical(scanner, from, out); });
    out += ']';
  } else if (*at == '{') {
    std::map<std::string, std::string> members;
    end = scanner.object(at, 0, [&](JsonValue name, bool /*escaped*/, const char* from) {
      std::string key;
      append_canonical_scalar(name, key);
      return scan_canonical(scanner, from, members.insert_or_assign(key, "").first->second);
    });
    const std::size_t start = out.size();
    out += '{';
    for (const auto& [name, value] : members) out.append(name).append(value);
    out += '}';
    digest_if_long(out, start);
  } else {
    end = scanner.value(at, 0);
    append_canonical_scalar(json_between(at, end), out);
  }
  return end;
}

}  // namespace

[[gnu::always_inline]] inline void JsonObject::add(const Member& member) {
  const std::optional<std::size_t> earlier =
      members_.size() <= max_unsorted_members ? index_of(member.name) : std::nullopt;
  if (earlier) {
    members_[*earlier] = member;
  } else {
    members_.push_back(member);
  }
}

JsonObject::JsonObject(JsonValue object, JsonExtents* extents) {
  members_.reserve(max_unsorted_members);
  JsonScanner scanner(object.text());
  scanner.object(scanner.start(), 0, [&](JsonValue name, bool escaped, const char* from) {
    const char* const end =
        extents != nullptr ? extents->skip(scanner, from) : scanner.value(from, 0);
    add({escaped ? name.string(unescaped_.emplace_front()) : name.between_quotes(), name,
         json_between(from, end)});
    return end;
  });
  if (members_.size() > max_unsorted_members) sort();
}

void JsonObject::sort() {
  std::ranges::sort(members_, [](const Member& left, const Member& right) {
    if (left.name != right.name) return left.name < right.name;
    return left.value.text().data() > right.value.text().data();
  });
  const auto repeats = [](const Member& a, const Member& b) { return a.name == b.name; };
  members_.erase(std::unique(members_.begin(), members_.end(), repeats), members_.end());
  sorted_ = true;
}

std::optional<std::size_t> JsonObject::index_of(std::string_view name) const {
  if (sorted_) {
    const auto found = std::ranges::lower_bound(members_, name, {}, &Member::name);
    if (found == members_.end() || found->name != name) return std::nullopt;
    return found - members_.begin();
  }
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (same_name(members_[index].name, name)) return index;
  }
  return std::nullopt;
}

void append_canonical(JsonValue value, std::string& out) {
  JsonScanner scanner(value.text());
  scan_canonical(scanner, scanner.start(), out);
}

}  // namespace bark
