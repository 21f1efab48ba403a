#include "support/sample_records.hpp"

#include "base/quote.hpp"
#include "record/record_decoder.hpp"

namespace bark {

OwnedRecord OwnedRecord::of(const Record& record) {
  return {record.offset, record.timestamp, std::optional<std::string>(record.key),
          std::optional<std::string>(record.value), std::string(record.headers.encoded())};
}

Record OwnedRecord::view() const { return {offset, timestamp, key, value, Headers(headers)}; }

std::ostream& operator<<(std::ostream& out, const OwnedRecord& record) {
  return out << format("{}@{} {}={}", record.offset, record.timestamp,
                       record.key ? quote(*record.key) : "null",
                       record.value ? quote(*record.value) : "null");
}

Batch batch_of(const std::vector<OwnedRecord>& records, const BatchOptions& options) {
  BatchBuilder builder;
  for (const OwnedRecord& record : records) builder.add(record.view());
  return builder.finish(options);
}

std::vector<OwnedRecord> records_of(BatchView batch) {
  std::vector<OwnedRecord> all;
  RecordDecoder decoder;
  decoder.start(batch);
  for (Records records = decoder.next(); !records.empty(); records = decoder.next()) {
    for (const Record& record : records) all.push_back(OwnedRecord::of(record));
  }
  return all;
}

std::vector<OwnedRecord> records_of(PartitionLog& log, OffsetRange range) {
  std::vector<OwnedRecord> all;
  const std::unique_ptr<RecordCursor> cursor = log.open(range.begin);
  while (cursor->position() < range.end) {
    for (const Record& record : cursor->next(range.end)) all.push_back(OwnedRecord::of(record));
  }
  return all;
}

}  // namespace bark
