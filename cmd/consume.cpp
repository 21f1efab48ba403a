#include "jobs/consume/consume.hpp"

#include "group/membership/directory_membership.hpp"
#include "jobs/consume/print.hpp"
#include "kafka/cluster_member.hpp"
#include "options/chunks.hpp"
#include "process/signals.hpp"

namespace bark {
namespace {

constexpr std::array consume_options{
    member_group_option, member_follow_option, limit_option, timeout_option,
    Option("--no-commit", "Do not commit offsets; 'bark group commit' can do that later.")
        .needs("--group")};

constexpr std::array consume_hints{
    OptionHint{"-t --topic", "give the topic with no option, as in 'bark consume orders'"}};

void refuse_consume_conflicts(const Arguments& arguments) {
  for (const std::string& word : std::span(arguments.operands()).subspan(1)) {
    if (word.find('/') == std::string::npos) continue;
    fail(ErrorKind::usage, "{} is no topic's name; to run it, write -- {}", quote(word),
         printable(word));
  }
  const std::optional<std::string> group = arguments.value("group");
  if (group && !arguments.has("brokers")) check_name("group", *group);
  if (arguments.has("count") && !arguments.child().empty()) {
    fail(ErrorKind::usage, "--count runs no command; leave out one or the other");
  }
  for (const Option& option : chunk_options) {
    if (!arguments.has(option.name) || !arguments.child().empty()) continue;
    fail(ErrorKind::usage, "--{} needs a command to run, as in 'bark consume TOPIC -- ./handle'",
         option.name);
  }
}

JoinOptions join_options_from(const Arguments& arguments, CommandContext& context,
                              const ReadOptions& options) {
  JoinOptions join = join_options_of(options);
  join.commits = !arguments.has("no-commit");
  join.on_ignored_from = ignored_from_warner(arguments, context);
  return join;
}

void print_unread_count(const Arguments& arguments, CommandContext& context,
                        const std::string& group, const ReadOptions& options) {
  if (cluster_of(arguments, context))
    fail(ErrorKind::usage, "--count with -g does not work with -b");
  refuse_endless_count(options);
  const std::int64_t count = count_unread(Group(context.log_directory(), group), options,
                                          join_options_from(arguments, context, options));
  context.print(format("{}\n", count));
}

std::unique_ptr<Membership> join_named_group(const Arguments& arguments, CommandContext& context,
                                             const std::string& group, const ReadOptions& options) {
  JoinOptions join = join_options_from(arguments, context, options);
  if (const auto cluster = cluster_of(arguments, context)) {
    if (join.commits && arguments.has("partition")) {
      fail(ErrorKind::usage,
           "--partition with -g does not work with -b: the cluster assigns partitions");
    }
    return join_cluster_group(*cluster, group, std::move(join));
  }
  return join_group(Group(context.log_directory(), group), std::move(join));
}

void consume_by_command(const Arguments& arguments, CommandContext& context,
                        const ChunkCommand& command, const Formatter& formatter,
                        const ReadOptions& options) {
  ChunkOptions chunks = chunk_options_of(arguments, context, options.selection);
  const std::optional<std::string> group = arguments.value("group");
  const auto membership = group ? join_named_group(arguments, context, *group, options) : nullptr;
  const std::unique_ptr<Sink> dead_letters =
      open_dead_letters(arguments, context, options.selection);
  if (dead_letters) chunks.dead_letters = dead_letters_to(*dead_letters);
  CommandRunner runner(command, formatter);
  const std::unique_ptr<Delivery> delivery = deliver_in_chunks(runner, chunks);
  catch_stop_signals();
  if (membership) return consume(*membership, options, *delivery);
  consume_alone(*open_source(arguments, context, ReadLevel::durable), options, *delivery);
}

void run_consume(const Arguments& arguments, CommandContext& context) {
  refuse_consume_conflicts(arguments);
  const std::optional<ChunkCommand> command = chunk_command_of(arguments);
  FormatOptions form = format_of(arguments, context);
  if (command) form.display = Display::bytes;
  const Formatter formatter(std::move(form));
  const ReadOptions options = read_options_of(arguments, context, formatter);
  if (command) return consume_by_command(arguments, context, *command, formatter, options);
  const std::optional<std::string> group = arguments.value("group");
  if (!group) return print_records(arguments, context, formatter, options, ReadLevel::durable);
  if (arguments.has("count")) return print_unread_count(arguments, context, *group, options);
  const auto membership = join_named_group(arguments, context, *group, options);
  catch_stop_signals();
  consume(*membership, options, *deliver_to_output(context.out(), formatter));
}

}  // namespace

extern constexpr Command consume_command{
    .name = "consume",
    .usage = "TOPIC... [-g GROUP] [-f]\nTOPIC... [-g GROUP] [-f] -- COMMAND...",
    .summary = "read records to act on, and remember how far",
    .description =
        "Prints each value and a newline, from the beginning or the group's committed offsets to "
        "the end. A record is committed once it has been written to stdout and, if that is a pipe "
        "or a Unix socket, read from it.\n"
        "With a COMMAND, it runs COMMAND once for each chunk of records, with no shell and with "
        "the chunk on stdin. The chunk is committed only if COMMAND exits with status 0.",
    .examples = R"(
# Print what the group has not read yet.
bark consume orders -g billing
# Run a script on each record, and dead-letter those that keep failing.
bark consume orders -g mail --each --retries 3 --dead-letter failed -- ./handle)",
    .operands = topic_operands,
    .child = Child::accepted,
    .groups = {OptionGroup{"Consume", consume_options}, chunk_group, start_group, filter_group,
               output_group, cluster_group},
    .hints = consume_hints,
    .shared_hints = reading_hints,
    .run = run_consume};

}  // namespace bark
