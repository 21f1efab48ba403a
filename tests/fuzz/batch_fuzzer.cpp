// Any bytes as a segment: salvage reports each byte and each offset once, in order.
#include <cstdint>
#include <cstdlib>

#include "codec/crc32c.hpp"
#include "segment/salvage.hpp"
#include "support/simulated_disk.hpp"

namespace bark {
namespace {

// The fuzzer cannot guess a CRC, so each batch with an even one gets the right one.
std::string with_right_crcs(std::string bytes) {
  for (std::size_t at = 0; at + batch_layout::records <= bytes.size();) {
    const BatchView header(std::string_view(bytes).substr(at));
    const auto size = static_cast<std::size_t>(header.stated_size());
    if (size < batch_layout::records || size > bytes.size() - at) break;
    const std::string_view covered =
        header.bytes().substr(0, size).substr(batch_layout::attributes);
    if (header.crc() % 2 == 0) store_big(&bytes[at + batch_layout::crc], crc32c(covered));
    at += size;
  }
  return bytes;
}

void check_salvage(const File& file, SegmentEnd end) {
  SegmentPoint reached;
  const auto pass = [&](Range<FilePosition> bytes, OffsetRange offsets) {
    if (bytes.begin != reached.position || offsets.begin != reached.offset) std::abort();
    if (bytes.end < bytes.begin || offsets.end < offsets.begin) std::abort();
    reached = {bytes.end, offsets.end};
  };
  const auto batch = [&](BatchView view, const Tally& /*tally*/) {
    pass({reached.position, reached.position + std::ssize(view.bytes())},
         {view.base_offset(), view.end_offset()});
  };
  const auto damage = [&](const BadSpan& span) { pass(span.bytes, span.offsets); };
  if (salvage(file, {}, end, {batch, damage}) != reached.offset) std::abort();
  if (reached.position != file.end() || reached.offset < end.offset) std::abort();
}

}  // namespace
}  // namespace bark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  const SimulatedDisk disk;
  File file(simulated_path("/segment"), Access::create);
  file.write_at({}, with_right_crcs({reinterpret_cast<const char*>(data), size}));
  try {
    check_salvage(file, {.offset = {8}});
    check_salvage(file, {.known = EndKnown::at_least});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::failure) std::abort();  // a batch that is over the limit
  }
  return 0;
}
