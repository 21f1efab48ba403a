#include "jobs/follow/file_reader.hpp"

#include <algorithm>
#include <limits>

#include "base/quote.hpp"

namespace bark {
namespace {

// After this much of one file, the other files get their turn.
constexpr std::int64_t visit_bytes = 256 * mib;
constexpr std::int64_t max_waiting_receipts = 256 * kib;

InputOptions options_for_file(const FollowJob& job, std::string_view head,
                              const std::string& label) {
  InputOptions options = job.input;
  options.headers.push_back({"bark.file", label});
  if (is_text_input(options, job.sink.limits())) {
    if (std::optional<std::string> marked = encoding_by_mark(head)) options.encoding = marked;
    if (head.starts_with("\xEF\xBB\xBF")) options.encoding.reset();
  }
  return options;
}

LineMap line_map_for(const FileCursor& cursor, const InputOptions& options, std::size_t limit) {
  const auto encoded = [&](const std::string& text) {
    return options.encoding ? encode_text(*options.encoding, text) : text;
  };
  constexpr std::size_t widest_character = 4;
  return {{cursor.at.line, cursor.at.offset, cursor.tail},
          encoded(options.delimiter.value_or("\n")),
          encoded("\n").size(),
          widest_character * limit + mib};
}

InputResume resume_at(const Checkpoint& at, const CarriedLines& carried) {
  return {at.line - carried.count, at.framer_state,
          at.last_time.value < 0 ? std::nullopt : std::optional(at.last_time)};
}

bool has_order_mark(std::string_view head) {
  return encoding_by_mark(head) || head.starts_with("\xEF\xBB\xBF");
}

}  // namespace

FileReader::FileReader(FollowJob& job, FileCursor& cursor, const std::string& label,
                       CarriedLines carried)
    : job_(job),
      cursor_(cursor),
      carried_(std::move(carried)),
      source_(printable(cursor.path.native())),
      options_(options_for_file(job, cursor.head, label)),
      parser_(options_, job.sink.limits(), &job.warnings, resume_at(cursor.at, carried_)),
      lines_(line_map_for(cursor, options_, job.sink.limits().record_bytes)) {}

// The file may have been truncated and written again at any moment, so each read is checked against
// the bytes that were there before it.
bool FileReader::follows_read_bytes(std::string_view chunk) {
  if (cursor_.file.is_compressed()) return true;
  const std::string_view before = lines_.last_bytes();
  if (before.empty()) return chunk.starts_with(cursor_.head);
  return cursor_.file.read_at(lines_.end() - std::ssize(before), before.size()) == before;
}

void FileReader::route() {
  job_.router.route(parser_, source_);
  lines_.advance(job_.tracker.progress().line);
  if (job_.router.pending_receipts() >= max_waiting_receipts) job_.router.sync();
}

FileReader::Outcome FileReader::read() {
  if (!carried_.bytes.empty()) {
    parser_.feed(carried_.bytes, job_.context.now());
    route();
  }
  // The choice of an empty file holds only for what it had then.
  if (cursor_.is_exhausted || cursor_.head.empty()) return Outcome::at_end;
  while (!job_.context.cancellation.requested()) {
    const std::span<char> room = parser_.room();
    const std::string_view chunk(room.data(), cursor_.file.read_at(lines_.end(), room));
    if (!follows_read_bytes(chunk)) break;
    const std::int64_t known = lines_.end() - cursor_.at.start;
    if (known < std::int64_t{head_bytes}) {
      cursor_.head = cursor_.head.substr(0, known).append(chunk.substr(0, head_bytes - known));
    }
    lines_.append(chunk);
    parser_.set_modified(cursor_.file.file()->status().modified);
    parser_.commit(chunk.size(), job_.context.now());
    route();
    if (chunk.size() < room.size()) return Outcome::at_end;
    const bool has_had_turn = lines_.start().offset - cursor_.at.offset >= visit_bytes;
    if (has_had_turn && !cursor_.file.is_compressed()) break;
  }
  return Outcome::unfinished;
}

bool FileReader::holds_back_lines() const {
  if (parser_.awaits_first_time()) return true;
  if (options_.csv && lines_.count_rest() > (parser_.awaits_pause() ? 1 : 2)) return true;
  return parser_.reads_text() && !options_.delimiter && !options_.multiline &&
         std::ranges::count(lines_.rest(), '\r') > lines_.count_rest();
}

void FileReader::pause() {
  parser_.pause();
  route();
}

CarriedLines FileReader::finish(const FileCursor* next) {
  const bool may_carry = options_.multiline && next != nullptr && !has_order_mark(next->head) &&
                         !has_order_mark(cursor_.head);
  if (may_carry && parser_.awaits_pause()) {
    CarriedLines open = job_.tracker.progress().line < 1 ? carried_ : CarriedLines();
    open.bytes += lines_.rest();
    open.count += lines_.count_rest();
    if (!open.bytes.ends_with(lines_.line_end())) open.bytes += lines_.line_end();
    return open;
  }
  is_finished_ = true;
  parser_.finish(job_.context.now());
  route();
  return {};
}

Checkpoint FileReader::checkpoint_here() const {
  const LineMap::Start& start = lines_.start();
  const std::string_view head =
      std::string_view(cursor_.head).substr(0, start.offset - cursor_.at.start);
  const FileStatus status = cursor_.file.file()->status();
  Checkpoint at = cursor_.at;
  at.offset = start.offset;
  at.line = start.line;
  at.short_head = checkpoint_digest(head.substr(0, short_head_bytes));
  at.head = checkpoint_digest(head);
  at.tail = checkpoint_digest(start.tail);
  at.inode = status.id.inode;
  at.born = status.born;
  at.modified = status.modified;
  at.framer_state = parser_.framer_state();
  return at;
}

std::optional<Checkpoint> FileReader::checkpoint(const FollowTracker::Progress& progress) {
  if (cursor_.is_exhausted || progress.line < 1) return std::nullopt;
  lines_.advance(progress.line);
  if (is_finished_ && progress.line > lines_.start().line) lines_.advance_to_end();
  Checkpoint at = checkpoint_here();
  if (options_.finds_time()) at.last_time = progress.last_time.value_or(at.last_time);
  if (!cursor_.at.is_at_start() || (progress.has_items && !at.is_at_start())) return at;
  // A CSV header or blank lines would not tell this file from the next one, and the start of a
  // rotated file is found more surely from the end of the one before.
  if (!cursor_.is_live && !progress.has_items) return std::nullopt;
  at.offset = at.start;
  at.line = 1;
  at.framer_state.clear();
  return at;
}

Checkpoint FileReader::skip_to_end() {
  std::string chunk(256 * kib, '\0');
  for (std::size_t size = chunk.size(); size == chunk.size();) {
    job_.context.cancellation.throw_if_requested();
    size = cursor_.file.read_at(lines_.end(), std::span(chunk));
    const std::string_view bytes(chunk.data(), size);
    if (lines_.end() == cursor_.at.start) cursor_.head = bytes.substr(0, head_bytes);
    if (options_.csv && parser_.framer_state().empty()) {
      parser_.feed(bytes, job_.context.now());
      std::ignore = parser_.next();
    }
    lines_.append(bytes);
    lines_.advance(std::numeric_limits<std::int64_t>::max());
  }
  if (options_.csv && parser_.framer_state().empty() && parser_.awaits_pause()) {
    parser_.pause();
    std::ignore = parser_.next();
  }
  const bool lacks_header = options_.csv && parser_.framer_state().empty();
  return lacks_header ? cursor_.at : checkpoint_here();
}

}  // namespace bark
