#pragma once

#include <functional>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/command_context.hpp"
#include "cli/table.hpp"
#include "jobs/cleanup/cleanup.hpp"

// What the commands that remove records have in common.
namespace bark {

inline constexpr Option dry_run_option{.name = "dry-run",
                                       .help = "Say what would be done, and change nothing."};
inline constexpr Option yes_option{.letter = 'y', .name = "yes", .help = "Do not ask first."};

[[nodiscard]] JobMode mode_of(const Arguments& arguments);

// The topics that names and globs stand for, in a directory that may be written.
[[nodiscard]] std::vector<std::string> topics_to_maintain(const std::vector<std::string>& patterns,
                                                          const LogDirectory& directory);

// Opens one of those. Nothing, after a note, if it has been deleted since and no pattern is its
// name.
[[nodiscard]] std::optional<Topic> open_to_maintain(const std::string& name,
                                                    const std::vector<std::string>& patterns,
                                                    const LogDirectory& directory);

// Returns if --yes was given or a person agrees to `deed`, such as "delete topic 'orders'".
void require_consent(const Arguments& arguments, CommandContext& context, const std::string& deed);

// A person who types retention.ms=7 has more likely forgotten a unit than meant it.
void warn_of_missing_unit(const Settings& settings, CommandContext& context);

// Work on many partitions, of which one that fails must not keep the others from their turn. Rows
// are printed last, so that a closed pipe cannot cut the work short or hide its failure.
class Chores {
 public:
  explicit Chores(CommandContext& context) : context_(context) {}

  void attempt(const std::function<void()>& work);
  // Attempts `work` for each partition. If the topic is deleted meanwhile it stops, which is a
  // failure only if one of `patterns` is the topic's name. False if it was deleted.
  bool attempt_partitions(const Topic& topic, const std::vector<std::string>& patterns,
                          const std::function<void(PartitionId)>& work);
  void add(Row row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] bool has_no_rows() const { return rows_.empty(); }

  // These then throw the first failure; later ones were shown as warnings.
  void finish(const std::function<void()>& print);
  void finish(Form form, std::span<const Column> columns);
  // In a script it prints only for --dry-run or --json.
  void finish_quietly(const Arguments& arguments, std::span<const Column> columns);

 private:
  CommandContext& context_;
  std::vector<Row> rows_;
  std::optional<Error> failure_;
};

// The content of a schema's file, or of stdin for "-", once it is seen to compile.
[[nodiscard]] std::string read_schema_file(const std::string& name);

}  // namespace bark
