#include "topic/reconfigure.hpp"

#include <algorithm>
#include <thread>

#include "maintain/archive.hpp"
#include "partition/stored_log.hpp"
#include "topic/record_validator.hpp"

namespace bark {
namespace {

void move_archive(const Topic& topic, const Path& archive_dir) {
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    check_archive_holds_all(topic.paths(id), load_state(topic.paths(id)), archive_dir);
  }
  if (!archive_dir.empty()) make_topic_archive(topic, archive_dir);
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    Maintenance job = Maintenance::begin(topic.paths(id));
    use_archive(job, archive_dir);
  }
}

// Checks a topic's stored records against a new schema, each record only once.
class SchemaAudit {
 public:
  explicit SchemaAudit(std::string_view text) : validator_(Schema::compile(text)) {}

  // Checks the records that were appended since the last call.
  std::optional<std::string> first_violation(const Topic& topic) {
    checked_end_.resize(topic.partitions());
    for (PartitionId id = 0; id < topic.partitions(); ++id) {
      StoredLog log(topic.paths(id), ReadLevel::written, ReadUpTo::log_end);
      last_write_ = std::max(last_write_, log.log_end().file.modified);
      const std::string task = "checking " + log.describe();
      const OffsetRange range{std::max(checked_end_[id], log.bounds().begin), log.bounds().end};
      for (const auto cursor = log.open(range.begin); cursor->position() < range.end;) {
        if (const auto violation = validator_.first_violation(cursor->next(range.end))) {
          return format("the record at offset {} of {} does not meet the schema: {}",
                        violation->offset, log.describe(), violation->reason);
        }
        topic.reporter().progress(task, cursor->position() - range.begin, range.end - range.begin);
      }
      checked_end_[id] = range.end;
    }
    return std::nullopt;
  }

  [[nodiscard]] Timestamp last_write() const { return last_write_; }

 private:
  RecordValidator validator_;
  std::vector<Offset> checked_end_;  // by partition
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
  // Check most records before taking the lock, so that it is held only for the newest.
  check(Topic::open(directory, name));
  const Topic changed = change_topic(directory, name, [&](const Topic& topic, TopicFile& file) {
    check(topic);
    add_schema_version(topic, file, text);
  });
  if (stored == StoredRecords::ignore) return;
  // A busy producer needs a moment to notice the schema, and to store what it had accepted.
  if (changed.context().now() - audit.last_write() < 1000)
    std::this_thread::sleep_for(Duration(50));
  if (const std::optional<std::string> violation = audit.first_violation(changed)) {
    directory.reporter().warn(format("{}; it came while version {} was being registered",
                                     *violation, changed.schema_version()));
  }
}

}  // namespace bark
