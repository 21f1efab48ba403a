#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"

struct csv_parser;

namespace bark {

// Reads the rows of CSV text through libcsv. It gives libcsv one line at a time, so that a row
// whose quote never closes costs only its first line. Lines end in LF.
class CsvRowReader {
 public:
  enum class Status {
    row,
    blank,       // it has no cell that is not empty
    unclosed,    // the first line opens a quote that does not close properly
    too_long,    // the first line alone is over the limit
    incomplete,  // call again with more of the same text
  };
  struct Row {
    Status status = Status::incomplete;
    std::size_t bytes = 0;  // that it takes of the text, with its line end
    std::int64_t lines = 0;
  };

  CsvRowReader(char separator, std::size_t max_row_bytes);

  // `text` starts at a row, and is not empty. `is_whole` says that no more will come.
  [[nodiscard]] Row read(std::string_view text, bool is_whole);
  // Those of the last row, without the spaces around unquoted ones. They last until the next read.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }

 private:
  enum class Mode { strict, lenient };

  // Returns false on a misplaced quote.
  bool feed(std::string_view line);
  void restart(Mode mode);
  [[nodiscard]] Row finish_row(std::size_t bytes, std::int64_t lines);
  [[nodiscard]] Row read_first_line_alone(std::string_view text);

  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  std::size_t max_row_bytes_;
  Buffer bytes_;                   // of the cells
  std::vector<std::size_t> ends_;  // of each cell in bytes_
  std::vector<std::string_view> cells_;
  bool has_row_ended_ = false;
  std::size_t fed_ = 0;       // bytes of the row that is being read
  std::size_t searched_ = 0;  // for its next line end
  std::int64_t lines_ = 0;
};

}  // namespace bark
