#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/cell.hpp"
#include "cli/command.hpp"

namespace bark {

enum class Form { text, json };

inline constexpr Option json_option("-J, --json", "Print JSON, one object to a line.");
inline constexpr OptionGroup json_group{"Options", {&json_option, 1}};
// Reads json_option.
[[nodiscard]] Form form_of(const Arguments& arguments);

struct Column {
  std::string_view title;  // "END"; empty to show the column only in JSON
  std::string_view name;   // "end_offset"; empty to show it only as text
  // On a narrow terminal, columns with a rank above 0 are dropped, the highest rank first.
  int drop_rank = 0;
  bool may_truncate = false;  // at a terminal's edge; only for the last column
};

// One cell for each column.
using Row = std::vector<Cell>;

[[nodiscard]] Cell to_object(std::span<const Column> columns, Row row);

// A listing on stdout: aligned text under a header, or JSON Lines. With no rows it prints nothing.
// Its memory is bounded: the first rows are buffered to find the widths, and a later cell that is
// wider widens its column from there on. `columns` must outlive the table.
class Table {
 public:
  Table(CommandContext& context, Form form, std::span<const Column> columns);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  // Rows that were added before a failure are still printed, ahead of its message.
  ~Table();

  void add(Row row);
  // Call after the last row.
  void finish();

 private:
  using Line = std::vector<std::string>;
  struct Layout {
    const Column* column = nullptr;
    std::size_t width = 0;
    bool right_aligned = false;
    bool is_shown = true;
  };

  [[nodiscard]] Line measure(const Row& row);
  [[nodiscard]] std::string fit_to_terminal();
  [[nodiscard]] std::string aligned(const Line& line) const;
  void print(std::string_view line);

  CommandContext& context_;
  Form form_;
  std::span<const Column> columns_;
  Line titles_;
  std::vector<Layout> layouts_;
  std::vector<Line> buffered_;
  std::size_t buffered_bytes_ = 0;
  bool streaming_ = false;
  std::size_t last_width_limit_ = std::string::npos;
};

// Prints a name on each line or, in JSON, an object with the name as `member`.
void print_names(CommandContext& context, Form form, const std::string& member,
                 const std::vector<std::string>& names);

// Prints a table whose rows are all at hand.
void print_table(CommandContext& context, Form form, std::span<const Column> columns,
                 std::vector<Row> rows);

}  // namespace bark
