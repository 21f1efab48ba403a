#include "options/maintenance.hpp"

#include "base/units.hpp"
#include "process/input.hpp"
#include "schema/schema.hpp"
#include "stream/deleted_topics.hpp"
#include "stream/directory_source.hpp"
#include "stream/selection.hpp"

namespace bark {
namespace {

bool goes_on_without(const std::string& name, const std::vector<std::string>& patterns,
                     const LogDirectory& directory) {
  return DeletedTopics(Selection{patterns}, directory.reporter()).excuse(name);
}

}  // namespace

JobMode mode_of(const Arguments& arguments) {
  return arguments.has("dry-run") ? JobMode::dry_run : JobMode::apply;
}

std::vector<std::string> topics_to_maintain(const std::vector<std::string>& patterns,
                                            const LogDirectory& directory) {
  directory.check_writable();
  if (patterns.empty()) return Topic::names_in(directory);
  const auto source = open_directory_source(directory, ReadLevel::written);
  return Selection{patterns}.topics_in(*source, IfMissing::fail);
}

std::optional<Topic> open_to_maintain(const std::string& name,
                                      const std::vector<std::string>& patterns,
                                      const LogDirectory& directory) {
  std::optional<Topic> topic = Topic::find(directory, name);
  if (topic || goes_on_without(name, patterns, directory)) return topic;
  return Topic::open(directory, name);
}

void require_consent(const Arguments& arguments, CommandContext& context, const std::string& deed) {
  if (arguments.has("yes")) return;
  if (!context.can_ask()) {
    fail(ErrorKind::failure, "will not {} without --yes, as it cannot be undone", deed);
  }
  if (!context.confirm(deed + "?")) fail(ErrorKind::failure, "nothing was changed");
}

void warn_of_missing_unit(const Settings& settings, CommandContext& context) {
  const std::optional<Duration> age = settings.age_limit("retention.ms");
  if (age && *age < std::chrono::seconds(1) && context.can_ask()) {
    context.reporter().warn(
        format("retention.ms is {}, so the next cleanup drops every record; for days, write {}d",
               format_duration(*age), age->count()));
  }
}

void Chores::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (failure_) return context_.reporter().warn(error.message());
    failure_ = error;
  }
}

bool Chores::attempt_partitions(const Topic& topic, const std::vector<std::string>& patterns,
                                const std::function<void(PartitionId)>& work) {
  bool is_deleted = false;
  for (PartitionId id = 0; id < topic.partitions() && !is_deleted; ++id) {
    attempt([&] {
      try {
        work(id);
      } catch (const Error&) {
        // Whatever the error: its files may have gone in the middle of any step.
        const PartitionPaths place = topic.place(id);
        is_deleted = !place.topic_exists();
        if (!is_deleted) throw;
        if (!goes_on_without(topic.name(), patterns, topic.directory())) throw place.deleted();
      }
    });
  }
  return !is_deleted;
}

void Chores::finish(const std::function<void()>& print) {
  try {
    print();
  } catch (const Error&) {
    if (!failure_) throw;
  }
  if (failure_) throw Error(*failure_);
}

void Chores::finish(Form form, std::span<const Column> columns) {
  finish([&] {
    Table table(context_, form, columns);
    for (Row& row : rows_) table.add(std::move(row));
    table.finish();
  });
}

void Chores::finish_quietly(const Arguments& arguments, std::span<const Column> columns) {
  const bool is_watched = context_.terminal().is_present() && !arguments.has("quiet");
  if (!is_watched && !arguments.has("dry-run") && !arguments.has("json")) rows_.clear();
  finish(form_of(arguments), columns);
}

std::string read_schema_file(const std::string& name) {
  Input input(name);
  const std::optional<std::string> text = input.read_all(max_schema_bytes);
  if (!text) {
    fail(ErrorKind::bad_input, "the schema {} is over the limit of {}", quote(name),
         format_size(max_schema_bytes));
  }
  try {
    static_cast<void>(Schema::compile(*text));
  } catch (const Error& error) {
    throw error.prefixed(input.name() + ": ");
  }
  return *text;
}

}  // namespace bark
