// Any bytes as a batch: it is refused, or its records survive being encoded again.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "record/batch_builder.hpp"
#include "record/record_decoder.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  if (size < batch_layout::records) return 0;
  std::string bytes(reinterpret_cast<const char*>(data), size);
  store_big(bytes.data(), std::int64_t{0});  // the scanner bounds the base offset
  RecordDecoder decoder;
  BatchBuilder builder;
  std::size_t header_bytes = 0;
  try {
    decoder.start(BatchView(bytes));
    for (Records records = decoder.next(); !records.empty(); records = decoder.next()) {
      for (const Record& record : records) {
        for (const Header& header : record.headers) header_bytes += header.name.size();
        builder.add_at(record, record.offset.value);
      }
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged && error.kind() != ErrorKind::failure) std::abort();
    return 0;
  }
  if (builder.empty()) return 0;
  const Batch again = builder.finish({});
  if (header_bytes > again.bytes.size() || decoder.tally(again.view()) != again.tally) std::abort();
  return 0;
}
