#include "audit/sealing.hpp"
#include "base/limits.hpp"
#include "base/units.hpp"
#include "cli/hints.hpp"
#include "inspect/inspect.hpp"
#include "process/input.hpp"
#include "segment/names.hpp"

namespace bark {
namespace {

// It may be a pipe from a program that checks a signature.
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

// What the seal says of the topic and the partitions that were asked for.
Seal chosen_part(Seal seal, const std::optional<std::string>& topic, const InspectScope& scope) {
  for (SealedTopic& sealed : seal) {
    std::erase_if(sealed.partitions, [&](const SealedPartition& partition) {
      return sealed.name != topic.value_or(sealed.name) ||
             (!scope.partitions.empty() &&
              !std::ranges::binary_search(scope.partitions, partition.id));
    });
    const bool lacks_some =
        topic == sealed.name && sealed.partitions.size() < scope.partitions.size();
    if (lacks_some) fail(ErrorKind::not_found, "the seal lacks some of those partitions");
  }
  std::erase_if(seal, [](const SealedTopic& sealed) { return sealed.partitions.empty(); });
  if (seal.empty())
    fail(ErrorKind::not_found, "the seal is not about {}", quote(topic.value_or("")));
  return seal;
}

}  // namespace

void run_seal_check(const LogDirectory& directory, const std::optional<std::string>& topic,
                    const InspectScope& scope, const SealRules& rules, Form form,
                    CommandContext& context) {
  FindingsPrinter printer(context, form);
  TopicViews views(directory);
  std::string lines;
  std::int64_t changed = 0;
  std::int64_t expired = 0;
  for (const SealedTopic& sealed : chosen_part(read_seal(rules.file), topic, scope)) {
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
  // A failure below outranks a closed pipe, as main flushes only after it.
  context.make_way_for_output();
  context.out().buffer().append(lines);
  if (changed > 0) {
    fail(ErrorKind::damaged, "the audit failed: {} of the seal changed",
         format_count(changed, "range"));
  }
  if (expired > 0 && rules.expired == Expired::fail) {
    fail(ErrorKind::damaged,
         "the audit failed: {} of the seal expired; if retention was meant to take them, add "
         "--allow-expired",
         format_count(expired, "range"));
  }
  printer.finish({});
}

}  // namespace bark
