#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"
#include "cli/hints.hpp"
#include "text/input_parser.hpp"

// This header needs no other part of the support library, so that fuzzers can use it too.
namespace bark {

inline constexpr Timestamp parsing_time{7};

// Formats every field that a parser can set: "KEY|VALUE", then " NAME=VALUE" for each header, then
// " @TIME" and " #PARTITION" unless they are the defaults. Null is "~".
inline std::string spell_parsed(const Record& record) {
  std::string text = bark::format("{}|{}", record.key.value_or("~"), record.value.value_or("~"));
  for (const Header& header : record.headers) {
    text += bark::format(" {}={}", header.name, header.value.value_or("~"));
  }
  if (record.timestamp != parsing_time) text += bark::format(" @{}", record.timestamp);
  if (record.partition != any_partition) text += bark::format(" #{}", record.partition);
  return text;
}

// Parses `bytes` in parts whose sizes `next_size` returns, and lists "LINE:RECORD" for each record
// and "LINE!CAUSE" for each bad line.
inline std::vector<std::string> parse_in_parts(std::string_view bytes, const InputOptions& options,
                                               const SinkLimits& limits,
                                               const std::function<std::size_t()>& next_size) {
  std::vector<std::string> seen;
  InputParser parser(options, limits);
  const auto drain = [&] {
    while (const std::optional<InputRun> run = parser.next()) {
      for (std::size_t i = 0; i < run->records.size(); ++i) {
        seen.push_back(bark::format("{}:{}", run->pieces[i].line, spell_parsed(run->records[i])));
      }
      if (run->bad)
        seen.push_back(bark::format("{}!{}", run->bad->line, with_hints(run->bad->cause)));
    }
  };
  while (!bytes.empty()) {
    const std::span<char> room = parser.room();
    const std::size_t size = bytes.copy(room.data(), std::min(next_size(), room.size()));
    parser.commit(size, parsing_time);
    bytes.remove_prefix(size);
    drain();
  }
  parser.finish(parsing_time);
  drain();
  return seen;
}

}  // namespace bark
