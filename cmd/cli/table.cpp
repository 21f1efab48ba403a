#include "cli/table.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/limits.hpp"
#include "cli/arguments.hpp"
#include "cli/command_context.hpp"

namespace bark {
namespace {

constexpr std::size_t most_held_rows = 1000;
constexpr std::size_t most_held_bytes = 4 * mib;
// One huge cell pushes its own row out of line, and not all the others.
constexpr std::size_t widest_column = 64;
constexpr std::size_t narrowest_cut = 20;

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
    // Rows are left only while another failure is on its way, and that is the one to report.
  }
}

void Table::add(Row row) {
  if (form_ == Form::json) {
    print(to_object(columns_, std::move(row)).json());
  } else if (streaming_) {
    print(aligned(measure(row)));
  } else {
    held_.push_back(measure(row));
    for (const std::string& text : held_.back()) held_bytes_ += text.size();
    if (held_.size() >= most_held_rows || held_bytes_ >= most_held_bytes) finish();
  }
}

void Table::finish() {
  if (held_.empty()) return;
  streaming_ = true;
  const std::vector<Line> lines = std::exchange(held_, {});
  const std::string left_out = context_.terminal().is_present() ? fit_to_terminal() : "";
  if (!left_out.empty())
    context_.reporter().note(format("no room for {}; a pipe gets all", left_out));
  print(context_.terminal().styled(Style::bold, aligned(titles_)));
  for (const Line& line : lines) print(aligned(line));
}

// Returns the titles of the columns that had to go.
std::string Table::fit_to_terminal() {
  const std::size_t room = context_.terminal().width();
  const Layout& last = layouts_.back();
  const std::size_t last_width =
      last.column->may_be_cut ? std::min(last.width, narrowest_cut) : last.width;
  std::size_t before_last = 0;
  for (const Layout& layout : layouts_) before_last += &layout == &last ? 0 : layout.width + 2;
  std::string left_out;
  while (before_last + last_width > room) {
    const auto spare_of = [](const Layout& layout) {
      return layout.is_shown ? layout.column->spare : 0;
    };
    Layout& goes = *std::ranges::max_element(layouts_, {}, spare_of);
    if (spare_of(goes) == 0) break;
    goes.is_shown = false;
    before_last -= std::min(before_last, goes.width + 2);
    left_out += format("{}{}", left_out.empty() ? "" : ", ", goes.column->title);
  }
  if (last.column->may_be_cut)
    last_room_ = std::max(room - std::min(room, before_last), narrowest_cut);
  return left_out;
}

Table::Line Table::measure(const Row& row) {
  check_row(columns_, row);
  Line line;
  line.reserve(layouts_.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (columns_[i].title.empty()) continue;
    Layout& layout = layouts_[line.size()];
    line.push_back(row[i].text());
    layout.width = std::max(layout.width, std::min(display_width(line.back()), widest_column));
    layout.flush_right = layout.flush_right || row[i].is_number();
  }
  return line;
}

std::string Table::aligned(const Line& line) const {
  std::string text;
  std::size_t owed = 0;  // spaces, which are written only if something follows them
  for (std::size_t i = 0; i < line.size(); ++i) {
    const Layout& layout = layouts_[i];
    if (!layout.is_shown) continue;
    const std::size_t padding = layout.width - std::min(layout.width, display_width(line[i]));
    if (layout.flush_right) owed += padding;
    if (!line[i].empty()) text.append(std::exchange(owed, 0), ' ');
    text += i + 1 < line.size() || last_room_ == std::string::npos
                ? line[i]
                : cut_to_width(line[i], last_room_);
    owed += (layout.flush_right ? 0 : padding) + 2;
  }
  return text;
}

void Table::print(std::string_view line) {
  context_.make_way_for_output();
  context_.out().buffer().append(line);
  context_.out().write("\n");
}

}  // namespace bark
