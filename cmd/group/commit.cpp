#include "jobs/consume/commit.hpp"

#include "cli/arguments.hpp"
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
        "Reads envelopes, as 'bark consume -J' prints them, and moves the group forward past each. "
        "Only their topic, partition and offset count. It never moves a group back, and works "
        "beside live members.",
    .operands = {.least = 1, .most = 1, .first = Completes::group},
    .run = run_group_commit};

}  // namespace bark
