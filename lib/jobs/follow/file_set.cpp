#include "jobs/follow/file_set.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "base/wire.hpp"
#include "fs/folder.hpp"
#include "group/offsets/journal_recovery.hpp"
#include "jobs/follow/rotated_names.hpp"

namespace bark {
namespace {

constexpr std::string_view followed_file_kind = "file";

File open_follow_locks(const Topic& topic) {
  topic.prepare_to_write();
  return InputPosition::open_locks(topic);
}

}  // namespace

FileSet::FileSet(FollowJob& job, Topic topic, std::vector<FilePattern> patterns, bool from_end)
    : job_(job),
      topic_(std::move(topic)),
      patterns_(std::move(patterns)),
      from_end_(from_end),
      locks_(open_follow_locks(topic_)) {
  const Timestamp started = job_.context.now();
  for (const FilePattern& pattern : patterns_) {
    first_runs_.emplace_back();
    if (const auto stored = position_of(pattern).load()) {
      WireReader{stored->value}(first_runs_.back().emplace());
    }
    if (pattern.expand().empty()) {
      job_.context.reporter.warn(format("no file matches {} yet", quote(pattern.text())));
    }
  }
  Matches matches = find_new_matches();
  add_vanished(matches);
  drop_rotated(matches);
  admit(std::move(matches));
  end_first_run(started);
}

InputPosition FileSet::position_of(const std::string& path) const {
  return {topic_, InputPosition::name_for(followed_file_kind, path)};
}

InputPosition FileSet::position_of(const FilePattern& pattern) const {
  return {topic_, InputPosition::name_for("glob", pattern.text())};
}

// The files' positions go first, or a crash in between would undo the start at their ends.
void FileSet::end_first_run(Timestamp started) {
  job_.router.sync();
  for (std::size_t index = 0; index < patterns_.size(); ++index) {
    if (first_runs_[index]) continue;
    first_runs_[index] = started;
    const InputPosition position = position_of(patterns_[index]);
    WireWriter wire;
    wire(started);
    const std::optional<File> lock = position.try_lock({});
    if (lock && !position.load()) position.save(wire.bytes());
  }
}

FileSet::Matches FileSet::find_new_matches() {
  Matches matches;
  for (std::size_t index = 0; index < patterns_.size(); ++index) {
    for (std::string& label : patterns_[index].expand()) {
      if (files_.contains(label)) continue;
      const std::string path = real_path_of_file(label);
      if (path.empty() || files_.contains(path)) continue;
      matches.try_emplace(path, Match{std::move(label), index});
    }
    if (first_runs_[index]) add_compressed(index, matches);
  }
  return matches;
}

// A file may have been written and compressed between two runs. It then counts as a rotated file of
// its former name.
void FileSet::add_compressed(std::size_t pattern, Matches& matches) const {
  for (const std::string& label : patterns_[pattern].expand_compressed()) {
    const std::string real = real_path_of_file(label);
    const std::string path(without_codec_suffix(real));
    if (path == real || files_.contains(path)) continue;
    const std::optional<FileStatus> status = status_of(job_.context.path(real));
    if (status && status->modified > first_runs_[pattern] && !exists(position_of(path).path())) {
      matches.try_emplace(path, Match{std::string(without_codec_suffix(label)), pattern});
    }
  }
}

// A file that was rotated while no follower ran may have no successor yet, and so match no pattern.
void FileSet::add_vanished(Matches& matches) const {
  std::set<std::string> found;
  for (const auto& [path, match] : matches) found.insert(position_of(path).name());
  for (const InputPosition& position : InputPosition::all_in(topic_, followed_file_kind)) {
    const auto stored = found.contains(position.name()) ? std::nullopt : position.load();
    if (!stored) continue;
    const FollowState state = FollowState::decode(stored->value, position.path());
    const auto pattern = std::ranges::find_if(
        patterns_, [&](const FilePattern& each) { return each.matches(state.label); });
    if (state.is_gone || pattern == patterns_.end()) continue;
    matches[state.path] = {state.label, static_cast<std::size_t>(pattern - patterns_.begin())};
  }
}

// A rotated file is read as a part of its live file, and never on its own.
void FileSet::drop_rotated(Matches& matches) {
  std::map<std::string, std::set<std::string>> listed;  // by live file
  const auto is_listed = [&](const Path& live, const std::string& path) {
    const auto [entry, is_new] = listed.try_emplace(live.native());
    if (is_new) {
      for (const RotatedFile& file : list_rotated(live, "", job_.listings)) {
        entry->second.insert(file.path.native());
      }
    }
    return entry->second.contains(path);
  };
  std::vector<std::string> rotated;
  for (const auto& [path, match] : matches) {
    const Path file = job_.context.path(path);
    const std::string name = file.name();
    for (const std::string& live_name : live_names_of(name, SmallNumbers::rotated)) {
      const Path live = file.parent() / live_name;
      const auto found = matches.find(live.native());
      const auto followed = files_.find(live.native());
      const bool is_known = found != matches.end() || followed != files_.end() ||
                            exists(position_of(live.native()).path());
      if (!is_known) continue;
      const bool is_usual = std::ranges::count(live_names_of(name), live_name) > 0;
      if (is_usual || !exists(file) || is_listed(live, path)) {
        if (found != matches.end()) found->second.has_history = true;
        rotated.push_back(path);
      }
    }
  }
  for (const std::string& path : rotated) matches.erase(path);
}

// A name like app.1.log is taken for a rotated file unless it was written after app.log was
// created. That can change, so the file stays in doubt.
bool FileSet::may_be_rotated(const Path& file, const FileStatus& status, const Match& match) {
  constexpr std::int64_t ns_per_ms = 1'000'000;
  if (patterns_[match.pattern].text() == match.label) return false;
  for (const std::string& name : live_names_of(file.name(), SmallNumbers::rotated)) {
    const Path live = file.parent() / name;
    const std::optional<FileStatus> created = status_of(live);
    if (!created || status.born >= created->born ||
        status.modified.value > created->born / ns_per_ms) {
      continue;
    }
    if (in_doubt_.insert(file.native()).second) {
      job_.context.reporter.warn(
          format("{} seems to be a rotated file of {}, and is not read unless it grows",
                 quote(match.label), quote(name)));
    }
    return true;
  }
  return false;
}

bool FileSet::discover() {
  Matches matches = find_new_matches();
  drop_rotated(matches);
  const std::size_t before = files_.size();
  admit(std::move(matches));
  return files_.size() > before;
}

void FileSet::admit(Matches matches) {
  std::set<std::string> names;
  const std::set<std::string> was_locked_out = std::exchange(locked_out_, {});
  std::erase_if(matches, [&](const auto& match) {
    const InputPosition position = position_of(match.first);
    if (locks_.lock_byte(position.lock_byte(), LockAction::exclusive)) {
      return !names.insert(position.name()).second;
    }
    locked_out_.insert(match.first);
    if (!was_locked_out.contains(match.first)) {
      job_.context.reporter.warn(format("another process is following {} into {}",
                                        quote(match.second.label), quote(topic_.name())));
    }
    return true;
  });
  if (matches.empty()) return;
  const auto sets_position = [&](const Manifest& manifest) {
    return std::ranges::any_of(manifest.inputs, [&](const InputUpdate& input) {
      return input.topic.id == topic_.id() && names.contains(input.name);
    });
  };
  finish_entries(topic_.directory(), sets_position, IfRunning::wait);
  load_known(matches);
  add_unknown(matches);
}

// Takes the files that have a position out of `matches`.
void FileSet::load_known(Matches& matches) {
  std::erase_if(matches, [&](const auto& match) {
    const InputPosition position = position_of(match.first);
    const std::optional<InputPosition::Stored> stored = position.load();
    if (!stored) return false;
    FollowState state = FollowState::decode(stored->value, position.path());
    state.label = match.second.label;
    files_.try_emplace(match.first, job_, position.name(), std::move(state));
    return true;
  });
}

// A new name may belong to a followed file that was just renamed, or that is always renamed so.
void FileSet::add_unknown(const Matches& matches) {
  std::set<std::pair<std::uint64_t, std::int64_t>> inodes;
  std::multimap<std::string, std::string> shapes;  // by folder
  for (const auto& [path, file] : files_) {
    const FollowState& state = file.state();
    inodes.emplace(state.checkpoint.inode, state.checkpoint.born);
    if (!state.rotated_shape.empty()) {
      shapes.emplace(job_.context.path(path).parent().native(), state.rotated_shape);
    }
  }
  for (const auto& [path, match] : matches) {
    const Path file = job_.context.path(path);
    const std::optional<FileStatus> status = status_of(file);
    const auto [first, last] = shapes.equal_range(file.parent().native());
    const auto fits = [&](const auto& shape) { return has_shape(file.name(), shape.second); };
    if (std::any_of(first, last, fits) ||
        (status && (inodes.contains({status->id.inode, status->born}) ||
                    may_be_rotated(file, *status, match)))) {
      remove(path);
    } else {
      add(path, match);
    }
  }
}

void FileSet::add(const std::string& path, const Match& match) {
  const std::optional<Timestamp> first_run = first_runs_[match.pattern];
  FollowState state{path, match.label};
  state.checkpoint.history_end = first_run.value_or(Timestamp());
  FollowedFile& file =
      files_.try_emplace(path, job_, position_of(path).name(), std::move(state)).first->second;
  if (first_run) return;
  if (from_end_) {
    file.skip_to_end();
  } else if (!match.has_history) {
    file.skip_rotated_files();
  }
  file.save();
}

void FileSet::remove(const std::string& path) {
  std::ignore = locks_.lock_byte(position_of(path).lock_byte(), LockAction::release);
  files_.erase(path);
}

std::set<std::string> FileSet::folders() const {
  std::set<std::string> folders;
  for (const FilePattern& pattern : patterns_) {
    for (std::string& folder : pattern.folders()) folders.insert(std::move(folder));
  }
  for (const auto& [path, file] : files_) folders.insert(job_.context.path(path).parent().native());
  return folders;
}

}  // namespace bark
