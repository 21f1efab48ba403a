#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/finding.hpp"
#include "audit/path_target.hpp"
#include "audit/topic_view.hpp"
#include "cli/command_context.hpp"
#include "cli/table.hpp"
#include "stream/position.hpp"

// The views of `bark inspect`, one to a file.
namespace bark {

// The part of a topic that a listing covers.
struct InspectScope {
  std::vector<PartitionId> partitions;  // none stands for all
  std::optional<Position> from;
  std::optional<Position> to;

  // Opens each partition in turn, and gives its range. A time stands for the first record at or
  // after it.
  void for_each(const TopicView& topic,
                const std::function<void(PartitionView&, OffsetRange)>& visit) const;
};

void print_overview(const LogDirectory& directory, Form form, CommandContext& context);
void print_topic(const TopicView& topic, const InspectScope& scope, Form form,
                 CommandContext& context);
void print_segments(const TopicView& topic, const InspectScope& scope, Form form,
                    CommandContext& context);
void print_batches(const TopicView& topic, const InspectScope& scope, Form form,
                   CommandContext& context);
void print_record_list(const TopicView& topic, const InspectScope& scope, Form form,
                       CommandContext& context);
void print_stats(const TopicView& topic, const InspectScope& scope, Form form,
                 CommandContext& context);
void print_index(const Path& path, PathKind kind, Form form, CommandContext& context);
void print_prometheus(const LogDirectory& directory, const std::optional<std::string>& topic,
                      CommandContext& context);

// Prints the findings of an audit, one to a line.
class FindingsPrinter {
 public:
  FindingsPrinter(CommandContext& context, Form form) : context_(context), form_(form) {}

  void add(const Verdict& verdict);
  // Throws ErrorKind::damaged, with the advice, if there was any finding.
  void finish(std::string_view advice);

 private:
  CommandContext& context_;
  Form form_;
  std::int64_t findings_ = 0;
  std::int64_t records_ = 0;
  std::int64_t bytes_ = 0;
};

// Of one topic, or of all.
void run_verify(const LogDirectory& directory, const std::optional<std::string>& topic,
                const InspectScope& scope, Form form, CommandContext& context);
// The same for a partition's folder or one file.
void run_verify_path(const Path& path, PathKind kind, Form form, CommandContext& context);
// In a directory of either kind.
[[nodiscard]] Verdict verify_view(const TopicView& topic,
                                  const std::vector<PartitionId>& partitions);

enum class Expired { fail, allow };

struct SealRules {
  std::string file;
  Expired expired = Expired::fail;
};

// Of one topic of the seal, or of all.
void run_seal_check(const LogDirectory& directory, const std::optional<std::string>& topic,
                    const InspectScope& scope, const SealRules& rules, Form form,
                    CommandContext& context);

// Null for an empty span.
[[nodiscard]] inline Cell oldest_cell(TimeSpan times) {
  return times.empty() ? Cell() : times.least;
}
[[nodiscard]] inline Cell newest_cell(TimeSpan times) {
  return times.empty() ? Cell() : times.greatest;
}

}  // namespace bark
