#include "audit/sealing.hpp"
#include "base/limits.hpp"
#include "base/units.hpp"
#include "cli/hints.hpp"
#include "inspect/inspect.hpp"
#include "process/input.hpp"
#include "segment/names.hpp"

namespace bark {
namespace {

// The file may be a pipe from a program that checks a signature.
Seal read_seal(const std::string& operand) {
  Input input(operand);
  const std::optional<std::string> text = input.read_all(max_seal_bytes);
  if (!text) {
    fail(ErrorKind::bad_input, "{} is too large for a seal: the limit is {}", input.name(),
         format_size(max_seal_bytes));
  }
  return decode_seal(*text, input.name());
}

std::string range_line(const std::string& topic, const RangeCheck& check, Form form,
                       const Terminal& terminal) {
  constexpr std::array words{"intact", "expired", "changed"};  // both in the order of SealVerdict
  constexpr std::array styles{Style::green, Style::yellow, Style::red};
  const auto verdict = static_cast<std::size_t>(check.verdict);
  if (form == Form::json) {
    return Cell::object(
               {{"topic", topic},
                {"partition", check.partition},
                {"start_offset", check.offsets.begin},
                {"end_offset", check.offsets.end},
                {"records", check.records},
                {"seal", words.at(verdict)},
                {"problem", check.detail.empty() ? Cell() : Cell(with_hints(check.detail))}})
        .json();
  }
  return format("{}-{}: {}: {}{}{}", topic, check.partition,
                check.offsets.empty() ? "no offsets" : format_offsets(check.offsets),
                terminal.styled(styles.at(verdict), words.at(verdict)),
                check.detail.empty() ? "" : ": ", printable(with_hints(check.detail)));
}

void note_other_id(const SealedTopic& sealed, const TopicView& topic, Reporter& reporter) {
  if (topic.id() == sealed.id) return;
  reporter.note(
      format("topic {} has the id {}, and the seal has {}: this is a copy, or it was made "
             "again",
             quote(sealed.name), quote(topic.id()), quote(sealed.id)));
}

}  // namespace

void run_seal_check(const LogDirectory& directory, const std::optional<std::string>& topic,
                    const InspectScope& scope, const Arguments& arguments,
                    CommandContext& context) {
  const Form form = form_of(arguments);
  const Seal seal = read_seal(arguments.values("seal").back());
  FindingsPrinter printer(context, form);
  TopicViews views(directory);
  std::string lines;
  std::int64_t changed = 0;
  std::int64_t expired = 0;
  for (const SealedTopic& sealed : select_from_seal(seal, topic, scope)) {
    std::optional<TopicView> view;
    const auto open = [&](PartitionId id) {
      if (!view) {
        view = views.open(sealed.name);
        note_other_id(sealed, *view, context.reporter());
      }
      return view->open_partition(id);
    };
    for (const SealedPartition& partition : sealed.partitions) {
      check_seal(
          partition, [&] { return open(partition.id); }, context.reporter(),
          [&](const RangeCheck& check) {
            changed += check.verdict == SealVerdict::changed ? 1 : 0;
            expired += check.verdict == SealVerdict::expired ? 1 : 0;
            lines += range_line(sealed.name, check, form, context.terminal()) + "\n";
          });
    }
    if (view) printer.add(verify_view(*view, scope.partitions));
  }
  context.print_at_exit(lines);
  if (changed > 0) {
    fail(ErrorKind::damaged, "the audit failed: {} of the seal changed",
         format_count(changed, "range"));
  }
  if (expired > 0 && !arguments.has("allow-expired")) {
    fail(ErrorKind::damaged,
         "the audit failed: {} of the seal expired; if retention was meant to take them, add "
         "--allow-expired",
         format_count(expired, "range"));
  }
  printer.finish({});
}

}  // namespace bark
