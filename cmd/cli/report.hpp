#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/table.hpp"

namespace bark {

// The description of one thing on stdout: "title: value" lines and tables, or one JSON object. As
// in a Column, an empty title leaves an entry out of the text, and an empty name out of the JSON.
class Report {
 public:
  Report(CommandContext& context, Form form) : context_(context), form_(form) {}

  // In text, the members of an object go on lines of their own under the title.
  void add(std::string_view title, std::string_view name, Cell cell);
  // Adds an array of objects to the JSON or, if there are rows, a titled table to the text.
  void add_table(std::string_view title, std::string_view name, std::span<const Column> columns,
                 std::vector<Row> rows);
  // Call after the last entry.
  void finish();

 private:
  void print_entries();
  void start_block();

  CommandContext& context_;
  Form form_;
  Cell::Object entries_;  // not yet printed: by title in text, and by name in JSON
  bool started_ = false;
};

}  // namespace bark
