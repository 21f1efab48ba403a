#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bark {

struct CsvOptions {
  std::optional<char> separator;
  std::optional<std::int64_t> skip_rows;  // lines above the header
};

struct CsvLayout {
  char separator = ',';
  std::vector<std::string> names;  // as the header has them, so some may be empty
};

struct CsvHeader {
  CsvLayout layout;
  std::size_t bytes = 0;  // through the header's line end
  std::int64_t lines = 0;
};

enum class CsvSample {
  partial,  // more text is on its way
  paused,   // more may come later, so one row after the header is enough
  whole,
};

// The header must end within this many bytes.
inline constexpr std::size_t max_csv_header_bytes = std::size_t{1} << 20U;

// Finds the separator and the header from the first rows of a file. Returns nullopt if it needs
// more text, or if a whole file has no row. Throws ErrorKind::bad_input if either is in doubt.
[[nodiscard]] std::optional<CsvHeader> find_csv_header(std::string_view text, CsvSample sample,
                                                       const CsvOptions& options);

}  // namespace bark
