// A visit finds the file of the checkpoint, reads it to its end, and goes on through the later
// rotated files to the live one. It leaves a renamed file only when a later file has data and the
// renamed one has gone quiet, since the application writes to it until it reopens its log.
#include "jobs/follow/followed_file.hpp"

#include <tuple>

#include "base/quote.hpp"
#include "fs/folder.hpp"
#include "jobs/follow/rotated_names.hpp"
#include "jobs/produce/produce.hpp"

namespace bark {
namespace {

bool is_same_version(const std::optional<FileStatus>& a, const std::optional<FileStatus>& b) {
  if (!a || !b) return !a && !b;
  return a->id == b->id && a->size == b->size && a->modified == b->modified &&
         a->is_linked == b->is_linked;
}

auto place_of(const Checkpoint& at) {
  return std::tie(at.start, at.offset, at.inode, at.born, at.history_end);
}

}  // namespace

FollowedFile::FollowedFile(FollowJob& job, std::string name, FollowState state)
    : job_(job),
      name_(std::move(name)),
      state_(std::move(state)),
      path_(job.context.path(state_.path)) {}

FileFinder FollowedFile::finder() const {
  const InputOptions& input = job_.input;
  const std::string line_end = input.delimiter.value_or("\n");
  const bool has_nuls =
      (input.encoding ? encode_text(*input.encoding, line_end) : line_end).find('\0') !=
      std::string::npos;
  return {path_, state_, job_.listings, !has_nuls};
}

void FollowedFile::skip_rotated_files() {
  Timestamp& end = state_.checkpoint.history_end;
  for (const RotatedFile& file : list_rotated(path_, "", job_.listings)) {
    end = std::max(end, file.status.modified);
  }
}

void FollowedFile::skip_to_end() {
  skip_rotated_files();
  std::optional<FileCursor> cursor = finder().find(nullptr);
  if (!cursor) return;
  state_.checkpoint = FileReader(job_, *cursor, state_.label, {}).skip_to_end();
}

bool FollowedFile::needs_visit(bool has_folder_changed) {
  const std::optional<FileStatus> live = status_of(path_);
  std::optional<FileStatus> rotated;
  if (rotated_path_) rotated = held_ ? held_->status() : status_of(*rotated_path_);
  const bool has_changed = !is_same_version(std::exchange(seen_live_, live), live) ||
                           !is_same_version(seen_rotated_, rotated);
  seen_rotated_ = rotated;
  if (has_changed) changed_at_ = Clock::now();
  return has_changed || is_due_ || (rotated_path_ && has_folder_changed);
}

// The clock of a file server may be ahead, so the time of the last change that was seen counts too.
std::optional<Clock::time_point> FollowedFile::quiet_at(const FileStatus& status) {
  const Clock::time_point now = Clock::now();
  const Duration age(
      std::clamp<std::int64_t>(job_.context.now() - status.modified, 0, quiet_period.count()));
  const Clock::time_point when = std::min(now - age, changed_at_) + quiet_period;
  return when > now ? std::optional(when) : std::nullopt;
}

void FollowedFile::report_gap(const std::string& cause) {
  if (!job_.skip_missing) throw Error(ErrorKind::not_found, cause + hint(Hint::lines_out_of_reach));
  job_.context.reporter.warn(cause);
}

void FollowedFile::restart_after(Timestamp history_end, bool is_gone) {
  const Checkpoint& old = state_.checkpoint;
  state_.checkpoint = {.history_end = std::max(history_end, old.history_end),
                       .last_time = old.last_time};
  state_.is_gone = is_gone;
  held_.reset();
  rotated_path_.reset();
  save();
}

// Removing an old log is usual, and no later line shows that something is missing, so that is no
// gap.
void FollowedFile::handle_lost_file(bool has_live) {
  const Checkpoint& at = state_.checkpoint;
  const std::string lost = format("any lines after its line {} are out of reach", at.line - 1);
  if (has_live) {
    report_gap(format("{} was truncated or rotated away; {}", quote(state_.label), lost));
  } else {
    job_.context.reporter.warn(format("{} was removed; {}", quote(state_.label), lost));
  }
  restart_after(at.modified, false);
}

std::optional<FileCursor> FollowedFile::find_cursor(Visit& visit) {
  FileFinder files = finder();
  std::optional<FileCursor> cursor = files.find(held_);
  const bool is_at_start = state_.checkpoint.is_at_start();
  const bool is_in_doubt = is_at_start && files.may_have_missed_file();
  const bool is_held = cursor && cursor->file.file() == held_;
  const bool was_moved = is_held && !cursor->is_live && cursor->file.status().is_linked;
  std::optional<std::string> name;
  if (is_held ? was_moved : is_in_doubt || !cursor) name = files.find_unknown_name();
  visit.has_more = !files.is_stable();
  if (visit.has_more) return std::nullopt;
  if (name && !has_shape(*name, state_.rotated_shape)) {
    state_.rotated_shape = shape_of(path_.name(), *name);
    save();
    visit.has_more = true;
    return std::nullopt;
  }
  if (is_in_doubt && !held_ && !std::exchange(has_warned_of_doubt_, true)) {
    job_.context.reporter.warn(format(
        "{} had no whole record when it was last read, and that file is gone; any lines that "
        "it got later are out of reach",
        quote(state_.label)));
  }
  if (!cursor && !is_at_start) {
    handle_lost_file(files.has_live());
    visit.has_more = true;
  } else if (!cursor) {
    restart_after({}, true);
  }
  return cursor;
}

FollowedFile::Visit FollowedFile::visit() {
  Visit visit;
  is_due_ = true;
  CarriedLines carried;
  std::optional<FileCursor> cursor = find_cursor(visit);
  while (cursor) cursor = read_file(*cursor, carried, visit);
  is_due_ = visit.has_more || visit.due;
  return visit;
}

// Returns the next file, if this one is finished.
std::optional<FileCursor> FollowedFile::read_file(FileCursor& cursor, CarriedLines& carried,
                                                  Visit& visit) {
  FileReader reader(job_, cursor, state_.label, std::exchange(carried, {}));
  rotated_path_ = cursor.is_live ? std::nullopt : std::optional(cursor.path);
  job_.tracker.begin_file(reader.first_line(), [&](const FollowTracker::Progress& progress) {
    visit.has_read = visit.has_read || progress.has_items;
    std::optional<Checkpoint> at = reader.checkpoint(progress);
    if (!at) return;
    held_ = cursor.file.file();
    if (place_of(*at) == place_of(state_.checkpoint)) return;
    state_.checkpoint = std::move(*at);
    state_.is_gone = false;
    save();
  });
  std::optional<FileCursor> next;
  try {
    next = read_to_next(reader, cursor, carried, visit);
  } catch (...) {
    job_.tracker.end_file();
    throw;
  }
  job_.tracker.end_file();
  if (next) next->at.last_time = state_.checkpoint.last_time;
  if (!next && reader.is_finished()) restart_after(cursor.file.status().modified, true);
  return next;
}

std::optional<FileCursor> FollowedFile::read_to_next(FileReader& reader, FileCursor& cursor,
                                                     CarriedLines& carried, Visit& visit) {
  const FileStatus& status = cursor.file.status();
  const bool is_final = !cursor.is_live && (cursor.at.is_copy || cursor.file.is_compressed());
  const std::optional<Clock::time_point> quiet = is_final ? std::nullopt : quiet_at(status);
  visit.has_more = reader.read() == FileReader::Outcome::unfinished;
  if (visit.has_more) return std::nullopt;
  if (!cursor.is_live) {
    FileFinder files = finder();
    std::optional<FileCursor> next = files.find_next(cursor);
    visit.has_more = !files.is_stable();
    if (visit.has_more) return std::nullopt;
    const bool is_superseded =
        is_final || !status.is_linked || (next && (!next->is_live || !next->head.empty()));
    if (is_superseded && !quiet && cursor.file.file()->status().size == status.size) {
      if (!cursor.file.damage().empty()) {
        report_gap(cursor.file.damage() + "; the rest of its lines are out of reach");
      }
      if (next && next->may_follow_gap) {
        job_.context.reporter.warn(format(
            "{} was rotated several times while it was not read; any files before {} are out "
            "of reach",
            quote(state_.label), quote(next->path.name())));
      }
      carried = reader.finish(next ? &*next : nullptr);
      return next;
    }
    if (is_superseded) visit.due = quiet.value_or(Clock::now());
  }
  if (quiet && (reader.awaits_pause() || reader.holds_back_lines())) visit.due = quiet;
  if (quiet) return std::nullopt;
  if (reader.awaits_pause()) reader.pause();
  warn_of_unread_lines(reader, cursor);
  return std::nullopt;
}

void FollowedFile::warn_of_unread_lines(const FileReader& reader, const FileCursor& cursor) {
  const bool is_damaged = !cursor.file.damage().empty();
  const bool has_unread = is_damaged || reader.holds_back_lines();
  if (std::exchange(has_warned_of_unread_, has_unread) || !has_unread) return;
  const std::string name = quote(cursor.path.native());
  Reporter& reporter = job_.context.reporter;
  if (is_damaged) return reporter.warn(cursor.file.damage());
  if (reader.awaits_first_time()) {
    return reporter.warn(
        format("{} has no date and time so far, and its lines wait for one", name) +
        hint(Hint::time_format_needed));
  }
  reporter.warn(format("{} is not stored from line {} on, until {}", name,
                       job_.tracker.progress().line,
                       reader.awaits_pause() ? "more rows show which is the header"
                       : job_.input.csv      ? "its quote closes"
                                             : "a line feed ends that line"));
}

}  // namespace bark
