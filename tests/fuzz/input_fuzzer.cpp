#include <cstdint>
#include <cstdlib>

#include "support/parsed_input.hpp"

// The first byte picks the options and the second the limits. However the rest is split into reads,
// it must give the same records.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using bark::FieldPath;
  if (size < 2) return 0;
  const std::vector<bark::InputOptions> kinds{
      {},
      {.delimiter = "aba"},
      {.delimiter = "", .text = true},
      {.delimiter = "\n\n", .text = true},
      {.envelopes = true, .key_field = FieldPath::parse("k")},
      {.key_delimiter = ":", .tombstones = true},
      {.key_field = FieldPath::parse("[0]")},
      {.encoding = "shift_jis"},
      {.multiline = bark::Regex("^a")},
      {.csv = bark::CsvOptions{}},
      {.length_prefixed = true},
      {.detect_time = true},
      {.key_field = FieldPath::parse("k"), .time_field = FieldPath::parse("t")}};
  const bark::InputOptions& options = kinds[data[0] % kinds.size()];
  const bark::SinkLimits limits{.record_bytes = data[1], .has_schema = data[1] % 2 == 1};
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 2, size - 2);
  const std::size_t part = 1U + data[0] / 32U;
  // A fault of the whole input is no crash, but how much was read before it may differ.
  try {
    if (parse_in_parts(bytes, options, limits, [&] { return part; }) !=
        parse_in_parts(bytes, options, limits, [&] { return size; })) {
      std::abort();
    }
  } catch (const bark::Error& error) {
    if (error.kind() != bark::ErrorKind::bad_input) throw;
  }
  return 0;
}
