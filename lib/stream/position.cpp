#include "stream/position.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/trim.hpp"
#include "base/units.hpp"
#include "stream/rewind.hpp"
#include "topic/log_directory.hpp"

namespace bark {
namespace {

// A position often comes from a file, by way of $(cat FILE), which strips only newlines.
constexpr std::string_view position_blanks = " \t\r\n";

std::optional<Position::ByPartition> to_offset_list(std::string_view text) {
  Position::ByPartition offsets;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> sides = split(trimmed(item, position_blanks), '=');
    const std::optional<std::int64_t> id = to_integer(sides.front());
    const std::optional<std::int64_t> offset = to_integer(sides.back());
    if (sides.size() != 2 || !id || !offset || *offset < 0 || *id < 0 ||
        *id > std::numeric_limits<PartitionId>::max() ||
        !offsets.emplace(static_cast<PartitionId>(*id), Offset{*offset}).second) {
      return std::nullopt;
    }
  }
  return offsets;
}

}  // namespace

Position Position::parse(std::string_view text, Timestamp now) {
  text = trimmed(text, position_blanks);
  if (text == "beginning" || text == "start" || text == "earliest") return Position(Beginning{});
  if (text == "end" || text == "latest") return Position(End{});
  if (const auto count = text.starts_with('-') ? to_integer(text.substr(1)) : std::nullopt;
      count >= 0) {
    return Position(Last{*count});
  }
  if (const auto number = to_integer(text); number >= 0) return Position(Offset{*number});
  if (const auto ms = text.starts_with("s@") ? to_integer(text.substr(2)) : std::nullopt; ms >= 0) {
    return Position(Timestamp{*ms});
  }
  if (std::optional<ByPartition> offsets = to_offset_list(text))
    return Position(std::move(*offsets));
  if (const std::optional<Timestamp> time = to_time(text, now)) return Position(*time);
  if (to_duration(text)) {
    fail(ErrorKind::usage, "{} is not a position; for that long ago, write -{}", quote(text), text);
  }
  if (text.starts_with("e@")) {
    throw Error(ErrorKind::usage,
                format("{} is not a position", quote(text)) + hint(Hint::end_time_as_position));
  }
  fail(ErrorKind::usage,
       "{} is not a position; use beginning, end, an offset, -N for the last N, 0=15,1=22, or a "
       "time like 2026-12-25, '2026-12-25 10:00', @1767225600, today or -3d",
       quote(text));
}

std::optional<Timestamp> Position::time() const {
  const auto* time = std::get_if<Timestamp>(&value_);
  return time != nullptr ? std::optional(*time) : std::nullopt;
}

std::string Position::time_hint() const {
  const auto* offset = std::get_if<Offset>(&value_);
  if (offset == nullptr) return "";
  if (offset->value >= 1'000'000'000) return format("; for a time, write @{}", *offset);
  const std::int64_t year = offset->value / 10'000;
  const std::int64_t month = offset->value / 100 % 100;
  const std::int64_t day = offset->value % 100;
  if (year < 1990 || year > 2100 || month < 1 || month > 12 || day < 1 || day > 31) return "";
  return format("; for a date, write {}-{:02}-{:02}", year, month, day);
}

void Position::check_against(std::span<const PartitionName> chosen,
                             std::span<const PartitionName> all) const {
  const auto* offset = std::get_if<Offset>(&value_);
  if (offset != nullptr && offset->value != 0 && chosen.size() > 1) {
    fail(ErrorKind::usage,
         "offset {0} is ambiguous, as there are {1} partitions; give each its own, as in "
         "0={0},1={0}{2}",
         *offset, chosen.size(), time_hint());
  }
  const auto* offsets = std::get_if<ByPartition>(&value_);
  if (offsets == nullptr || all.empty()) return;
  const PartitionName& highest = std::ranges::max(all, {}, &PartitionName::id);
  if (const PartitionId listed = offsets->rbegin()->first; listed > highest.id) {
    throw no_such_partition(highest.topic, listed, highest.id + 1);
  }
}

std::optional<Offset> Position::resolve(PartitionLog& log, Tombstones tombstones) const {
  if (std::holds_alternative<Beginning>(value_)) return log.bounds().begin;
  if (std::holds_alternative<End>(value_)) return log.bounds().end;
  if (const auto* offset = std::get_if<Offset>(&value_)) return *offset;
  if (const auto* time = std::get_if<Timestamp>(&value_)) return log.offset_at(*time);
  if (const auto* last = std::get_if<Last>(&value_)) {
    return rewind(log, last->records, {.filter = Filter({.tombstones = tombstones})}).offset;
  }
  const auto& offsets = std::get<ByPartition>(value_);
  const auto found = offsets.find(log.id());
  return found != offsets.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Offset> Position::resolve_within(PartitionLog& log) const {
  const std::optional<Offset> offset = resolve(log);
  const OffsetRange bounds = log.bounds();
  if (offset && (*offset < bounds.begin || *offset > bounds.end))
    throw log.out_of_range(*offset, bounds);
  return offset;
}

}  // namespace bark
