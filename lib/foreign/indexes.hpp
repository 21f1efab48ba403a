#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/wire.hpp"
#include "fs/file.hpp"

// A broker's three kinds of index. They have no checksum, and an active segment's are padded with
// zeros, so check an entry against the log before using it.
namespace bark {

// No batch before `position` reaches `offset`.
struct OffsetEntry {
  static constexpr std::string_view suffix = ".index";
  static constexpr std::size_t bytes = 8;
  [[nodiscard]] static OffsetEntry decode(const char* at, Offset base) {
    return {base + load_big<std::int32_t>(at), {load_big<std::int32_t>(at + 4)}};
  }

  Offset offset;
  FilePosition position;
};

// The batch that holds `offset` was the first of its segment to reach `time`.
struct TimeEntry {
  static constexpr std::string_view suffix = ".timeindex";
  static constexpr std::size_t bytes = 12;
  [[nodiscard]] static TimeEntry decode(const char* at, Offset base) {
    return {{load_big<std::int64_t>(at)}, base + load_big<std::int32_t>(at + 8)};
  }

  Timestamp time;
  Offset offset;
};

// An aborted transaction. It is indexed in the segment that holds its marker.
struct AbortEntry {
  static constexpr std::string_view suffix = ".txnindex";
  static constexpr std::size_t bytes = 34;
  [[nodiscard]] static AbortEntry decode(const char* at, Offset /*base*/) {
    AbortEntry entry;
    WireReader({at, bytes})(entry.version, entry.producer, entry.first, entry.marker, entry.stable);
    return entry;
  }

  std::int16_t version = 0;
  std::int64_t producer = 0;
  Offset first;
  Offset marker;
  Offset stable;  // the last stable offset after the abort
};

[[nodiscard]] inline bool is_all_zeros(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

template <class Entry>
struct IndexContent {
  std::vector<Entry> entries;  // without the padding
  std::int64_t size = 0;       // of the file

  [[nodiscard]] bool is_cut_short() const { return size % std::int64_t{Entry::bytes} != 0; }

  [[nodiscard]] static IndexContent read(const File& file, Offset base) {
    const std::string bytes = file.read_all();
    const std::size_t used = bytes.find_last_not_of('\0') + 1;
    IndexContent content{.size = std::ssize(bytes)};
    for (std::size_t at = 0; at < used && at + Entry::bytes <= bytes.size(); at += Entry::bytes) {
      content.entries.push_back(Entry::decode(bytes.data() + at, base));
    }
    return content;
  }
};

// Binary search for the last entry that `matches`, which must hold for a prefix of the entries.
template <class Entry, class Predicate>
[[nodiscard]] std::optional<Entry> last_matching_entry(const File& file, Offset base,
                                                       Predicate matches) {
  constexpr auto entry_bytes = static_cast<std::int64_t>(Entry::bytes);
  std::optional<Entry> best;
  for (std::int64_t low = 0, high = file.status().size / entry_bytes; low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    const std::string bytes = file.read_at({middle * entry_bytes}, Entry::bytes);
    if (bytes.size() == Entry::bytes && !is_all_zeros(bytes) &&
        matches(Entry::decode(bytes.data(), base))) {
      best = Entry::decode(bytes.data(), base);
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return best;
}

}  // namespace bark
