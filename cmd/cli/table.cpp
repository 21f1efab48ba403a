#include "cli/table.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/limits.hpp"
#include "cli/command_context.hpp"

namespace bark {
namespace {

constexpr std::size_t max_buffered_rows = 1000;
constexpr std::size_t max_buffered_bytes = 4 * mib;
// With this limit, one huge cell misaligns only its own row.
constexpr std::size_t max_column_width = 64;
constexpr std::size_t min_truncated_width = 20;

void check_row(std::span<const Column> columns, const Row& row) {
  if (row.size() != columns.size()) throw std::logic_error("a row does not match its columns");
}

}  // namespace

Form form_of(const Arguments& arguments) { return arguments.has("json") ? Form::json : Form::text; }

Cell to_object(std::span<const Column> columns, Row row) {
  check_row(columns, row);
  Cell::Object members;
  members.reserve(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (!columns[i].name.empty())
      members.push_back({std::string(columns[i].name), std::move(row[i])});
  }
  return Cell::object(std::move(members));
}

Table::Table(CommandContext& context, Form form, std::span<const Column> columns)
    : context_(context), form_(form), columns_(columns) {
  for (const Column& column : columns) {
    if (column.title.empty()) continue;
    titles_.emplace_back(column.title);
    layouts_.push_back({.column = &column, .width = column.title.size()});
  }
}

Table::~Table() {
  try {
    finish();
  } catch (const std::exception&) {
    // Rows are left only while another exception is in flight, and that is the one to report.
  }
}

void Table::add(Row row) {
  if (form_ == Form::json) {
    print(to_object(columns_, std::move(row)).json());
  } else if (streaming_) {
    print(aligned(measure(row)));
  } else {
    buffered_.push_back(measure(row));
    for (const std::string& text : buffered_.back()) buffered_bytes_ += text.size();
    if (buffered_.size() >= max_buffered_rows || buffered_bytes_ >= max_buffered_bytes) finish();
  }
}

void Table::finish() {
  if (buffered_.empty()) return;
  streaming_ = true;
  const std::vector<Line> lines = std::exchange(buffered_, {});
  const std::string dropped = context_.terminal().is_present() ? fit_to_terminal() : "";
  if (!dropped.empty())
    context_.reporter().note(format("no room for {}; a pipe gets all", dropped));
  print(context_.terminal().styled(Style::bold, aligned(titles_)));
  for (const Line& line : lines) print(aligned(line));
}

// Drops columns until the table fits, and returns their titles.
std::string Table::fit_to_terminal() {
  const std::size_t room = context_.terminal().width();
  const Layout& last = layouts_.back();
  const std::size_t last_width =
      last.column->may_truncate ? std::min(last.width, min_truncated_width) : last.width;
  std::size_t before_last = 0;
  for (const Layout& layout : layouts_) before_last += &layout == &last ? 0 : layout.width + 2;
  std::string dropped;
  while (before_last + last_width > room) {
    const auto rank_of = [](const Layout& layout) {
      return layout.is_shown ? layout.column->drop_rank : 0;
    };
    Layout& next = *std::ranges::max_element(layouts_, {}, rank_of);
    if (rank_of(next) == 0) break;
    next.is_shown = false;
    before_last -= std::min(before_last, next.width + 2);
    dropped += format("{}{}", dropped.empty() ? "" : ", ", next.column->title);
  }
  if (last.column->may_truncate)
    last_width_limit_ = std::max(room - std::min(room, before_last), min_truncated_width);
  return dropped;
}

Table::Line Table::measure(const Row& row) {
  check_row(columns_, row);
  Line line;
  line.reserve(layouts_.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (columns_[i].title.empty()) continue;
    Layout& layout = layouts_[line.size()];
    line.push_back(row[i].text());
    layout.width = std::max(layout.width, std::min(display_width(line.back()), max_column_width));
    layout.right_aligned = layout.right_aligned || row[i].is_number();
  }
  return line;
}

std::string Table::aligned(const Line& line) const {
  std::string text;
  std::size_t pending = 0;  // spaces, which are written only if something follows them
  for (std::size_t i = 0; i < line.size(); ++i) {
    const Layout& layout = layouts_[i];
    if (!layout.is_shown) continue;
    const std::size_t padding = layout.width - std::min(layout.width, display_width(line[i]));
    if (layout.right_aligned) pending += padding;
    if (!line[i].empty()) text.append(std::exchange(pending, 0), ' ');
    text += i + 1 < line.size() || last_width_limit_ == std::string::npos
                ? line[i]
                : cut_to_width(line[i], last_width_limit_);
    pending += (layout.right_aligned ? 0 : padding) + 2;
  }
  return text;
}

void Table::print(std::string_view line) {
  context_.out().buffer().append(line);
  context_.print("\n");
}

void print_names(CommandContext& context, Form form, const std::string& member,
                 const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const Cell cell = Cell::bytes(name);
    context.print((form == Form::json ? Cell::object({{member, cell}}).json() : cell.text()) +
                  '\n');
  }
}

void print_table(CommandContext& context, Form form, std::span<const Column> columns,
                 std::vector<Row> rows) {
  Table table(context, form, columns);
  for (Row& row : rows) table.add(std::move(row));
  table.finish();
}

}  // namespace bark
