#include "jobs/pipe/pipe_warnings.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "fs/folder.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

// The file holds a topic's name. It only serves a warning, so it is neither synced nor locked.
Path destination_path(const Path& topic_folder) { return topic_folder / "destination"; }

// A record that failed more than once has the header more than once, and the last is the newest.
std::string_view last_header(const Record& record, std::string_view name) {
  std::string_view value;
  for (const Header& header : record.headers) {
    if (header.name == name) value = header.value.value_or("");
  }
  return value;
}

}  // namespace

void PipeWarnings::check_last_destination(const Selection& sources) const {
  for (const Path& folder : group_.topic_folders()) {
    const std::optional<File> file = File::open_if_readable(destination_path(folder));
    const std::string last = file ? file->read_at({}, kib) : "";
    if (last == destination_.name() || !is_valid_name(last)) continue;
    const std::optional<Topic> source = group_.topic_of(folder);
    if (!source || !sources.covers(source->name())) continue;
    return destination_.context().reporter.warn(
        format("group {} last piped {} into {}, so {} gets only the records after those",
               quote(group_.name()), quote(source->name()), quote(last),
               quote(destination_.name())) +
        hint(Hint::pipe_has_new_destination));
  }
}

void PipeWarnings::save_destination(const PartitionLog& source) {
  if (!saved_sources_.insert(source.topic()).second) return;
  const std::optional<Topic> topic = Topic::find(group_.directory(), source.topic());
  if (!topic) return;
  const Path path = destination_path(group_.folder_for(*topic));
  if (read_file(path) == destination_.name()) return;
  // The folder is missing if the topic has just been deleted, which the store then reports.
  if (std::optional<File> file = File::open_if_exists(path, Access::overwrite)) {
    file->write_at({}, destination_.name());
  }
}

void PipeWarnings::check_for_dead_letters(const Chunk& chunk) {
  for (const Record& record : has_met_dead_letter_ ? Records() : chunk.records) {
    if (record.headers.encoded().empty()) continue;
    const std::string_view source = last_header(record, "bark.source");
    if (source.substr(0, source.find(':')) != destination_.name()) continue;
    has_met_dead_letter_ = true;
    return warn_of_other_readers(last_header(record, "bark.group"));
  }
}

void PipeWarnings::warn_of_other_readers(std::string_view failed_group) const {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> others;
  for (const Group& group : Group::all_in(group_.directory())) {
    try {
      if (group.name() == failed_group || !exists(group.folder_for(destination_))) continue;
    } catch (const Error& error) {
      if (error.system_code() != EACCES) throw;
      continue;  // another user's group
    }
    others.push_back(group.name());
  }
  if (others.empty()) return;
  std::string names;
  for (const std::string& name : std::span(others).first(std::min(others.size(), most_named))) {
    names += (names.empty() ? "" : ", ") + quote(name);
  }
  destination_.context().reporter.warn(
      format("these are dead letters of {}, and every group that reads it gets them once more, "
             "including {}{}",
             quote(destination_.name()), names, others.size() > most_named ? ", ..." : "") +
      hint(Hint::dead_letters_piped_back));
}

void PipeWarnings::note_keyless_output(const Chunk& chunk) {
  const auto has_key = [](const Record& record) { return record.key.has_value(); };
  if (has_warned_of_keys_ || std::ranges::none_of(chunk.records, has_key)) return;
  has_warned_of_keys_ = true;
  destination_.context().reporter.warn(
      format("records with keys went in, and records without keys came out; in {}, they keep no "
             "order by key, and an erasure by key misses them",
             quote(destination_.name())) +
      hint(Hint::pipe_drops_keys));
}

}  // namespace bark
