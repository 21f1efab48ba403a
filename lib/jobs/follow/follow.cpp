// Each round visits the files that have changed, and stores their records and positions in one
// journal entry. inotify starts a round, and so does a timer, for what inotify cannot see.
#include "jobs/follow/follow.hpp"

#include <list>

#include "base/quote.hpp"
#include "base/units.hpp"
#include "jobs/follow/file_set.hpp"
#include "jobs/read/waiter.hpp"

namespace bark {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration recheck_interval = 1s;
// Writes to other files in a watched folder must not keep a core busy.
constexpr Clock::duration min_round_spacing = 4ms;

class FileFollower {
 public:
  FileFollower(const FollowOptions& options, FollowJob& job, const Topic& topic,
               std::optional<Duration> linger)
      : options_(options),
        job_(job),
        spacing_(linger ? std::min<Duration>(*linger, 24h) : min_round_spacing),
        set_(job, topic, options.patterns, options.from_end),
        watch_(job.context),
        waiter_(job.context) {}

  void run() {
    while (!waiter_.is_cancelled()) {
      const Clock::time_point started = Clock::now();
      const FollowedFile::Visit round = run_round();
      if (round.has_read) last_read_ = Clock::now();
      if (round.has_more) continue;
      const std::optional<Clock::time_point> wake = next_wake(round.due);
      if (!wake) break;
      std::ignore = waiter_.wait(watch_, *wake);
      waiter_.sleep_until(std::min(*wake, started + spacing_));
    }
    if (!unreadable_.empty() && !waiter_.is_cancelled()) {
      fail(ErrorKind::failure, "{} could not be read",
           format_count(std::ssize(unreadable_), "file"));
    }
  }

 private:
  // Returns nullopt once the time-out has passed. Work that waits for a quiet file gets one more
  // quiet period, so that a single run stores the last record.
  std::optional<Clock::time_point> next_wake(std::optional<Clock::time_point> due) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point wake =
        std::min(now + recheck_interval, due.value_or(Clock::time_point::max()));
    if (!options_.timeout) return wake;
    const Clock::time_point end = last_read_ + std::min<Duration>(*options_.timeout, 24h * 365);
    if (now < end) {
      last_chance_.reset();
      return std::min(wake, end);
    }
    if (!last_chance_) last_chance_ = now + 2 * quiet_period;
    return due && *due <= *last_chance_ ? std::optional(wake) : std::nullopt;
  }

  FollowedFile::Visit run_round() {
    const bool has_folder_changed = check_folders();
    FollowedFile::Visit round;
    std::vector<std::string> gone;
    for (auto& [path, file] : set_.files()) {
      if (waiter_.is_cancelled()) break;
      const FollowedFile::Visit visit = try_visit(path, file, has_folder_changed);
      round.has_read = round.has_read || visit.has_read;
      round.has_more = round.has_more || visit.has_more;
      if (visit.due) round.due = std::min(*visit.due, round.due.value_or(*visit.due));
      if (file.state().is_gone && !visit.has_more) gone.push_back(path);
    }
    job_.router.sync();
    for (const std::string& path : gone) {
      forget_open(path);
      unreadable_.erase(path);
      set_.remove(path);
    }
    // The visits come first, since they learn under which names files are rotated.
    if (has_folder_changed || set_.is_standing_by())
      round.has_more = set_.discover() || round.has_more;
    return round;
  }

  // logrotate creates a file before it gives others access, so a refusal may pass.
  FollowedFile::Visit try_visit(const std::string& path, FollowedFile& file,
                                bool has_folder_changed) try {
    if (!file.needs_visit(has_folder_changed)) return {};
    const FollowedFile::Visit visit = file.visit();
    unreadable_.erase(path);
    note_open(path);
    return visit;
  } catch (const Error& error) {
    if (error.system_code() != EACCES || job_.router.sink_failed()) throw;
    if (unreadable_.insert(path).second) job_.context.reporter.warn(error.message());
    return {};
  }

  // The files that were visited last stay open, on up to half of the descriptors.
  void note_open(const std::string& path) {
    forget_open(path);
    open_at_[path] = open_.insert(open_.end(), path);
    if (std::ssize(open_) <= job_.context.budget.descriptors / 2) return;
    const std::string oldest = open_.front();
    set_.files().at(oldest).close();
    forget_open(oldest);
  }

  void forget_open(const std::string& path) {
    if (const auto node = open_at_.extract(path)) open_.erase(node.mapped());
  }

  // Watches new folders, and returns whether any folder may have other entries now.
  bool check_folders() {
    bool has_changed = false;
    for (const auto& [folder, token] : folders_) {
      has_changed = job_.listings.take_change(job_.context.path(folder)) || has_changed;
    }
    if (Clock::now() < next_search_ && set_.files().size() == searched_files_) return has_changed;
    next_search_ = Clock::now() + 2 * recheck_interval;
    searched_files_ = set_.files().size();
    const std::set<std::string> wanted = set_.folders();
    std::erase_if(folders_, [&](const auto& entry) {
      if (!wanted.contains(entry.first)) watch_.remove(entry.second);
      return !wanted.contains(entry.first);
    });
    for (const std::string& folder : wanted) {
      if (!folders_.try_emplace(folder, next_token_).second) continue;
      watch_.add(job_.context.path(folder), next_token_++);
      has_changed = true;
    }
    return has_changed;
  }

  const FollowOptions& options_;
  FollowJob& job_;
  Clock::duration spacing_;
  FileSet set_;
  Watch watch_;
  Waiter waiter_;
  std::map<std::string, std::size_t> folders_;  // with their tokens in the watch
  std::size_t next_token_ = 0;
  Clock::time_point next_search_;
  std::size_t searched_files_ = 0;
  std::list<std::string> open_;  // the least recently visited first
  std::map<std::string, std::list<std::string>::iterator> open_at_;
  std::set<std::string> unreadable_;
  Clock::time_point last_read_ = Clock::now();
  std::optional<Clock::time_point> last_chance_;
};

}  // namespace

void follow_files(const FollowOptions& options, const ProduceOptions& produce, const Topic& topic,
                  const InputDestinations& destinations, FollowTracker& tracker) {
  const Context& context = topic.context();
  InputRouter router(destinations, produce.on_bad_line, context.reporter);
  InputWarnings warnings(context.reporter, produce.is_expired);
  FollowJob job{produce.input, destinations.sink,   router, tracker, warnings,
                context,       options.skip_missing};
  // The follower's locks must last until the positions are stored.
  std::optional<FileFollower> follower;
  try {
    follower.emplace(options, job, topic, produce.linger).run();
  } catch (const Error& error) {
    if (follower) router.sync();
    if (router.sink_failed()) throw;
    throw error.reworded(error.message() + "; stored " +
                         format_count(destinations.sink.stored(), "record"));
  }
  if (!router.bad_line_summary().empty()) context.reporter.warn(router.bad_line_summary());
}

}  // namespace bark
