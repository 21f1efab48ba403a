#pragma once

#include "partition/batch_log.hpp"
#include "record/record_decoder.hpp"

namespace bark {

// Decodes the batch that `cursor` has just returned, and adds its location to a decoding error.
// Returns the decompressed size of its records.
template <class Visit>
std::size_t for_each_record(RecordDecoder& decoder, BatchView batch, const BatchCursor& cursor,
                            Visit visit) {
  const auto decoding = [&](auto step) {
    try {
      return step();
    } catch (const Error& error) {
      throw located(error, cursor.location_of(batch));
    }
  };
  decoding([&] { decoder.start(batch); });
  const std::size_t size = decoder.rest().size();
  while (true) {
    const Records records = decoding([&] { return decoder.next(); });
    if (records.empty()) return size;
    for (const Record& record : records) visit(record);
  }
}

}  // namespace bark
