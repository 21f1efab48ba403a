#include "jobs/consume/commit.hpp"

#include "cli/command_context.hpp"
#include "process/signals.hpp"

namespace bark {
namespace {

void run_group_commit(const Arguments& arguments, CommandContext& context) {
  const Group group(context.log_directory(), arguments.operands()[0]);
  Input input("-");
  if (input.is_terminal()) context.reporter().note("reading envelopes from the terminal");
  catch_stop_signals();
  commit_envelopes(group, input);
}

}  // namespace

extern constexpr Command group_commit_command{
    .name = "group commit",
    .usage = "GROUP",
    .summary = "move a group past the envelopes on stdin",
    .description =
        "Reads envelopes, as 'bark consume -J' prints them, and commits the offset after each one. "
        "Only their topic, partition and offset are used. It never moves a group back, and works "
        "while the group has live members.",
    .examples = R"(
# Fetch records, and commit them only if they were handled.
bark consume orders -g billing --no-commit -n 100 -J >batch &&
  ./handle <batch && bark group commit billing <batch)",
    .operands = one_group,
    .run = run_group_commit};

}  // namespace bark
