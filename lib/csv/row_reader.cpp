#include "csv/row_reader.hpp"

#include <csv.h>

#include <algorithm>
#include <new>

#include "base/limits.hpp"

namespace bark {

CsvRowReader::CsvRowReader(char separator, std::size_t max_row_bytes)
    : parser_(new csv_parser{},
              [](csv_parser* parser) {
                csv_free(parser);
                delete parser;
              }),
      max_row_bytes_(max_row_bytes) {
  csv_init(parser_.get(), CSV_STRICT);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  csv_set_blk_size(parser_.get(), 64 * kib);  // its buffer grows by this step
}

bool CsvRowReader::feed(std::string_view line) {
  const auto on_cell = [](void* bytes, std::size_t size, void* self) {
    auto& reader = *static_cast<CsvRowReader*>(self);
    reader.bytes_.append({static_cast<const char*>(bytes), size});
    reader.ends_.push_back(reader.bytes_.size());
  };
  const auto on_row = [](int, void* self) {
    static_cast<CsvRowReader*>(self)->has_row_ended_ = true;
  };
  // By default, a lone CR would end the row.
  int (*const is_line_feed)(unsigned char) = [](unsigned char byte) {
    return byte == '\n' ? 1 : 0;
  };
  csv_set_term_func(parser_.get(),
                    line.find('\r') != std::string_view::npos ? is_line_feed : nullptr);
  bool is_valid =
      csv_parse(parser_.get(), line.data(), line.size(), on_cell, on_row, this) == line.size();
  if (is_valid && !line.ends_with('\n')) {
    is_valid = csv_parse(parser_.get(), "\n", 1, on_cell, on_row, this) == 1;
  }
  if (!is_valid && csv_error(parser_.get()) != CSV_EPARSE) throw std::bad_alloc();
  return is_valid;
}

void CsvRowReader::restart(Mode mode) {
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  csv_set_opts(parser_.get(), mode == Mode::strict ? CSV_STRICT : 0);
  bytes_.clear();
  ends_.clear();
  has_row_ended_ = false;
}

CsvRowReader::Row CsvRowReader::finish_row(std::size_t bytes, std::int64_t lines) {
  fed_ = searched_ = 0;
  lines_ = 0;
  cells_.clear();
  if (!has_row_ended_) return {Status::unclosed, bytes, lines};
  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    cells_.push_back(bytes_.view().substr(start, end - start));
    start = end;
  }
  return {bytes_.empty() ? Status::blank : Status::row, bytes, lines};
}

// Spreadsheets also read a quote inside an unquoted cell, as in 5" disk. That is allowed only
// within one line.
CsvRowReader::Row CsvRowReader::read_first_line_alone(std::string_view text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  restart(Mode::lenient);
  feed(line);
  return finish_row(line.size(), 1);
}

CsvRowReader::Row CsvRowReader::read(std::string_view text, bool is_whole) {
  if (fed_ == 0) restart(Mode::strict);
  while (fed_ < text.size()) {
    const std::size_t line_end = text.find('\n', searched_);
    searched_ = std::min(line_end, text.size() - 1) + 1;
    if (searched_ - 1 > max_row_bytes_) {
      if (fed_ > 0) return read_first_line_alone(text);
      return {Status::too_long, std::exchange(searched_, 0), 1};
    }
    if (line_end == std::string_view::npos && !is_whole) return {};
    const std::string_view line = text.substr(fed_, searched_ - fed_);
    if (fed_ == 0 && line.find_first_not_of(" \t\n") == std::string_view::npos) {
      return {Status::blank, std::exchange(searched_, 0), 1};
    }
    if (!feed(line)) return read_first_line_alone(text);
    fed_ = searched_;
    ++lines_;
    if (has_row_ended_) return finish_row(fed_, lines_);
  }
  return is_whole ? read_first_line_alone(text) : Row{};
}

}  // namespace bark
