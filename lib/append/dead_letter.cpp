#include "append/dead_letter.hpp"

#include "base/time.hpp"
#include "record/dead_letter_size.hpp"

namespace bark {
namespace {

// Truncates at a UTF-8 character boundary.
std::string_view clip_header_value(std::string_view text,
                                   std::size_t size = dead_letter_header_allowance / 4) {
  if (text.size() <= size) return text;
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80U) --size;
  return text.substr(0, size);
}

void add_worker_headers(const WorkerFailure& worker, HeadersBuilder& headers) {
  if (!worker.group.empty()) {
    headers.add("bark.group", clip_header_value(worker.group, dead_letter_header_allowance / 8));
  }
  headers.add("bark.failed-at", format_time(worker.time));
  headers.add("bark.attempts", std::to_string(worker.attempts));
  if (worker.last_error_line)
    headers.add("bark.stderr", clip_header_value(*worker.last_error_line));
}

}  // namespace

Record as_dead_letter(Record record, std::string_view reason, std::string_view source,
                      HeadersBuilder& storage, const std::optional<WorkerFailure>& worker) {
  HeadersBuilder own_headers;
  const Record original = without_dead_letter_headers(record, own_headers);
  for (const Headers kept : {record.headers, original.headers}) {
    storage.clear();
    storage.add(kept);
    storage.add("bark.error", clip_header_value(reason));
    storage.add("bark.source", clip_header_value(source));
    if (worker) add_worker_headers(*worker, storage);
    record.headers = storage.headers();
    if (record.size() <= original.size() + dead_letter_header_allowance) break;
  }
  record.partition = any_partition;
  return record;
}

}  // namespace bark
