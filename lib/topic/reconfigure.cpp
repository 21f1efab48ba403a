#include "topic/reconfigure.hpp"

#include <algorithm>
#include <thread>

#include "base/time.hpp"
#include "maintain/archive.hpp"
#include "schema/schema.hpp"

namespace bark {
namespace {

void move_archive(const Topic& topic, const Path& archive_dir) {
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    check_archive_holds_all(topic.place(id), load_state(topic.place(id)), archive_dir);
  }
  if (!archive_dir.empty()) make_topic_archive(topic, archive_dir);
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    Maintenance job = Maintenance::begin(topic.place(id), topic.directory().lock_timeout(),
                                         topic.directory().reporter());
    use_archive(job, archive_dir);
  }
}

// Holds a topic's records to a schema, each only once.
class SchemaAudit {
 public:
  explicit SchemaAudit(std::string_view text) : schema_(Schema::compile(text)) {}

  // Of the records that have come since the last call.
  std::optional<std::string> first_violation(const Topic& topic) {
    reached_.resize(topic.partitions());
    for (PartitionId id = 0; id < topic.partitions(); ++id) {
      StoredLog log(topic.place(id), ReadLevel::written, topic.directory().reporter());
      last_write_ = std::max(last_write_, log.tail().file.modified);
      if (auto violation = check(log, topic.directory().reporter())) return violation;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool saw_a_recent_write() const { return wall_time() - last_write_ < 1000; }

 private:
  std::optional<std::string> check(StoredLog& log, Reporter& reporter) {
    const std::string task = "checking " + log.describe();
    const OffsetRange range{std::max(reached_[log.id()], log.bounds().begin), log.bounds().end};
    const std::unique_ptr<RecordCursor> cursor = log.open(range.begin);
    while (cursor->position() < range.end) {
      for (const Record& record : cursor->next(range.end)) {
        if (!record.value) continue;
        if (const std::optional<std::string> violation = schema_.violation(*record.value)) {
          return format("the record at offset {} of {} does not meet the schema: {}", record.offset,
                        log.describe(), *violation);
        }
      }
      reporter.progress(task, cursor->position() - range.begin, range.end - range.begin);
    }
    reached_[log.id()] = range.end;
    return std::nullopt;
  }

  Schema schema_;
  std::vector<Offset> reached_;
  Timestamp last_write_;
};

}  // namespace

Topic configure_topic(const LogDirectory& directory, std::string_view name,
                      std::span<const std::string> assignments) {
  return change_topic(directory, name, [&](const Topic& topic, TopicFile& file) {
    for (const std::string& assignment : assignments) file.settings.assign(assignment);
    file.settings.check();
    const auto names_archive = [](const std::string& text) {
      return text.starts_with("archive.dir=");
    };
    if (std::ranges::any_of(assignments, names_archive)) {
      move_archive(topic, directory.context().path(std::string(file.settings.archive_dir())));
    }
  });
}

void register_schema(const LogDirectory& directory, std::string_view name, std::string_view text,
                     StoredRecords stored,
                     const std::function<void(const Topic&)>& finish_appends) {
  directory.check_writable();
  SchemaAudit audit(text);
  const auto check = [&](const Topic& topic) {
    if (finish_appends) finish_appends(topic);
    if (stored == StoredRecords::ignore) return;
    if (const std::optional<std::string> violation = audit.first_violation(topic)) {
      throw Error(ErrorKind::bad_input, *violation + hint(Hint::stored_records_fail_schema));
    }
  };
  // The long part is done before the lock is taken, and leaves little for the last moment.
  check(Topic::open(directory, name));
  const Topic changed = change_topic(directory, name, [&](const Topic& topic, TopicFile& file) {
    check(topic);
    add_schema_version(topic, file, text);
  });
  if (stored == StoredRecords::ignore) return;
  // A busy producer needs a moment to notice, and to store what it had already accepted.
  if (audit.saw_a_recent_write()) std::this_thread::sleep_for(Duration(50));
  if (const std::optional<std::string> violation = audit.first_violation(changed)) {
    directory.reporter().warn(format("{}; it came while version {} was being registered",
                                     *violation, changed.schema_version()));
  }
}

}  // namespace bark
