#include "record/dead_letter_size.hpp"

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
  storage.clear();
  for (const Header& header : record.headers) {
    if (header.name == "bark.error" || header.name == "bark.source") continue;
    storage.add(header.name, header.value);
  }
  record.headers = storage.headers();
  return record;
}

}  // namespace bark
