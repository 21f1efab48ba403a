#include "cli/report.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/quote.hpp"
#include "cli/command_context.hpp"

namespace bark {
namespace {

std::string entry_lines(const Cell::Object& entries, const std::string& indent) {
  std::size_t widest = 0;
  for (const auto& [title, cell] : entries)
    widest = std::max(widest, display_width(printable(title)));
  std::string text;
  for (const auto& [title, cell] : entries) {
    const std::string label = printable(title);
    const auto* members = std::get_if<Cell::Object>(&cell.value());
    if (members != nullptr && !members->empty()) {
      text += format("{}{}:\n{}", indent, label, entry_lines(*members, indent + "  "));
    } else {
      const std::string padding(widest - display_width(label), ' ');
      text += format("{}{}: {}{}\n", indent, label, padding, cell.text());
    }
  }
  return text;
}

}  // namespace

void Report::add(std::string_view title, std::string_view name, Cell cell) {
  const std::string_view label = form_ == Form::json ? name : title;
  if (!label.empty()) entries_.push_back({std::string(label), std::move(cell)});
}

void Report::add_table(std::string_view title, std::string_view name,
                       std::span<const Column> columns, std::vector<Row> rows) {
  if (form_ == Form::json) {
    Cell::Array objects;
    for (Row& row : rows) objects.push_back(to_object(columns, std::move(row)));
    add(title, name, Cell::array(std::move(objects)));
  } else if (!title.empty() && !rows.empty()) {
    print_entries();
    start_block();
    context_.out().write(format("{}:\n", title));
    print_table(context_, form_, columns, std::move(rows));
  }
}

void Report::finish() {
  if (form_ == Form::text) return print_entries();
  context_.print(Cell::object(std::exchange(entries_, {})).json() + '\n');
}

void Report::print_entries() {
  if (entries_.empty()) return;
  start_block();
  context_.out().write(entry_lines(std::exchange(entries_, {}), ""));
}

void Report::start_block() {
  context_.prepare_output();
  if (std::exchange(started_, true)) context_.out().write("\n");
}

}  // namespace bark
