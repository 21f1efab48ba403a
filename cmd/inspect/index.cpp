#include "foreign/indexes.hpp"
#include "inspect/inspect.hpp"

namespace bark {
namespace {

constexpr std::array offset_entry_columns{Column{"OFFSET", "offset"}, Column{"BYTE", "position"}};
constexpr std::array time_entry_columns{Column{"TIME", "ts"}, Column{"OFFSET", "offset"}};
constexpr std::array abort_entry_columns{
    Column{"", "version"}, Column{"PRODUCER", "producer_id"}, Column{"FIRST", "first_offset"},
    Column{"MARKER", "last_offset"}, Column{"STABLE", "last_stable_offset"}};

Row entry_row(OffsetEntry entry) { return {entry.offset, entry.position}; }
Row entry_row(TimeEntry entry) { return {entry.time, entry.offset}; }
Row entry_row(const AbortEntry& entry) {
  return {entry.version, entry.producer, entry.first, entry.marker, entry.stable};
}

template <class Entry>
void print_entries(const Path& path, std::span<const Column> columns, Form form,
                   CommandContext& context) {
  const auto content = IndexContent<Entry>::read(File(path, Access::read),
                                                 offset_in_name(path.name()).value_or(Offset{}));
  Table table(context, form, columns);
  for (const Entry& entry : content.entries) table.add(entry_row(entry));
  table.finish();
  if (content.entries.empty()) context.note_on_terminal(format("{} has no entries", path));
  if (content.is_cut_short()) fail(ErrorKind::damaged, "{} ends inside an entry", path);
}

}  // namespace

void print_index(const Path& path, PathKind kind, Form form, CommandContext& context) {
  if (kind == PathKind::offset_index) {
    print_entries<OffsetEntry>(path, offset_entry_columns, form, context);
  } else if (kind == PathKind::time_index) {
    print_entries<TimeEntry>(path, time_entry_columns, form, context);
  } else {
    print_entries<AbortEntry>(path, abort_entry_columns, form, context);
  }
}

}  // namespace bark
