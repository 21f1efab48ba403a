#include "record/dead_letter_size.hpp"

#include <algorithm>
#include <array>

namespace bark {

std::size_t size_without_dead_letter_headers(const Record& record) {
  HeadersBuilder storage;
  return without_dead_letter_headers(record, storage).size();
}

bool fits_message_limit(const Record& record, std::size_t limit) {
  if (record.size() <= limit) return true;
  return record.size() <= limit + dead_letter_header_allowance &&
         size_without_dead_letter_headers(record) <= limit;
}

Record without_dead_letter_headers(Record record, HeadersBuilder& storage) {
  constexpr std::array<std::string_view, 6> names{"bark.error",     "bark.source",   "bark.group",
                                                  "bark.failed-at", "bark.attempts", "bark.stderr"};
  storage.clear();
  for (const Header& header : record.headers) {
    if (std::ranges::count(names, header.name) > 0) continue;
    storage.add(header.name, header.value);
  }
  record.headers = storage.headers();
  return record;
}

}  // namespace bark
