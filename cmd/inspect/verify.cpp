#include "audit/verify.hpp"

#include "audit/verify_broker.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"
#include "inspect/inspect.hpp"

namespace bark {
namespace {

Cell finding_object(const Finding& finding) {
  const auto offset = [&](Offset value) { return finding.offsets.empty() ? Cell() : Cell(value); };
  return Cell::object({{"topic", finding.topic},
                       {"partition", finding.partition},
                       {"file", finding.file.empty() ? Cell() : Cell(finding.file.native())},
                       {"byte", finding.byte},
                       {"start_offset", offset(finding.offsets.begin)},
                       {"end_offset", offset(finding.offsets.end)},
                       {"problem", finding.problem}});
}

void note_deleted(const std::string& topic, Reporter& reporter) {
  reporter.note(format("topic {} was deleted meanwhile", quote(topic)));
}

void verify_broker_directory(const LogDirectory& directory, const std::optional<std::string>& topic,
                             const InspectScope& scope, FindingsPrinter& printer) {
  TopicViews views(directory);
  std::vector<std::string> names = topic ? std::vector{*topic} : views.names();
  const std::string kraft(kraft_log_name);
  if (!topic && exists(directory.path() / PartitionName{kraft}.folder())) names.push_back(kraft);
  for (const std::string& name : names) {
    try {
      printer.add(verify_view(views.open(name), scope.partitions));
    } catch (const Error& error) {
      if (topic || error.kind() != ErrorKind::not_found) throw;
      note_deleted(name, directory.reporter());
    }
  }
  printer.finish({});
}

}  // namespace

Verdict verify_view(const TopicView& topic, const std::vector<PartitionId>& partitions) {
  if (topic.ours) return verify_topic(topic.ours->directory(), topic.name, partitions);
  Verdict verdict;
  for (const PartitionId id : partitions.empty() ? topic.partitions : partitions) {
    verdict.add(verify_broker_partition(topic.broker_place(id), *topic.reporter));
  }
  return verdict;
}

void run_verify_path(const Path& path, PathKind kind, Form form, CommandContext& context) {
  FindingsPrinter printer(context, form);
  if (kind != PathKind::partition) {
    printer.add(verify_file(path, context.reporter()));
  } else if (const TopicView view = view_of_path(path, context.reporter()); view.ours) {
    return run_verify(view.ours->directory(), view.name, {view.partitions}, form, context);
  } else {
    printer.add(verify_broker_partition(view.broker_places.front(), context.reporter()));
  }
  printer.finish({});
}

void FindingsPrinter::add(const Verdict& verdict) {
  for (const std::string& note : verdict.notes) context_.reporter().note(note);
  records_ += verdict.records;
  bytes_ += verdict.bytes;
  findings_ += std::ssize(verdict.findings);
  if (verdict.findings.empty()) return;
  context_.make_way_for_output();
  try {
    for (const Finding& finding : verdict.findings) {
      context_.out().write(form_ == Form::json ? finding_object(finding).json()
                                               : finding.describe());
      context_.out().write("\n");
    }
    context_.out().flush();
  } catch (const Error& error) {
    // A reader that has left must not turn a failed audit into status 0.
    if (error.kind() != ErrorKind::output_closed) throw;
    finish({});
  }
}

void FindingsPrinter::finish(std::string_view advice) {
  if (findings_ > 0) {
    fail(ErrorKind::damaged, "the audit failed, with {}{}{}", format_count(findings_, "finding"),
         advice.empty() ? "" : "; ", advice);
  }
  if (form_ == Form::json || !context_.terminal().is_present()) return;
  context_.make_way_for_output();
  context_.out().write(
      format("no damage in {} ({})\n", format_count(records_, "record"), format_size(bytes_)));
}

void run_verify(const LogDirectory& directory, const std::optional<std::string>& topic,
                const InspectScope& scope, Form form, CommandContext& context) {
  FindingsPrinter printer(context, form);
  if (directory.kind() == DirectoryKind::foreign) {
    return verify_broker_directory(directory, topic, scope, printer);
  }
  // An audit of a mistyped name, or of a disk that is not mounted, must not pass.
  if (!topic && directory.kind() == DirectoryKind::unused) {
    fail(ErrorKind::not_found, "cannot verify {}: there is no log there; name one with -d",
         directory.path());
  }
  std::vector<std::string> damaged;
  std::optional<Error> unread;
  for (const std::string& name : topic ? std::vector{*topic} : topics_to_verify(directory)) {
    try {
      const Verdict verdict = verify_topic(directory, name, scope.partitions);
      if (!verdict.findings.empty()) damaged.push_back(name);
      printer.add(verdict);
    } catch (const Error& error) {
      // One of all topics may be deleted meanwhile, or be out of reach while the others are not.
      const bool is_gone = error.kind() == ErrorKind::not_found;
      if (topic || (!is_gone && error.kind() != ErrorKind::failure)) throw;
      if (is_gone) {
        note_deleted(name, context.reporter());
        continue;
      }
      if (unread) context.reporter().warn(unread->message());
      unread = error;
    }
  }
  if (unread && damaged.empty()) throw Error(*unread);
  if (unread) context.reporter().warn(unread->message());
  printer.finish(format("'bark repair {} --dry-run' shows what can be mended",
                        damaged.size() == 1 ? damaged[0] : "TOPIC"));
}

}  // namespace bark
