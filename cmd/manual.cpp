#include "base/time.hpp"
#include "cli/command_context.hpp"
#include "cli/manual_page.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

void update_page(const Path& path, const Command* command, Reporter& reporter) {
  const std::optional<std::string> old = read_file(path);
  if (!old && command == nullptr) fail(ErrorKind::failure, "cannot find {}", path);
  const std::string today =
      format_time(path.context().now()).substr(0, std::size("YYYY-MM-DD") - 1);
  const std::string fresh =
      refresh_manual_page(old ? *old : new_manual_page(*command, today), command);
  if (fresh == old) return;
  replace_file(path, fresh);
  reporter.note(format("{} {}", old ? "updated" : "started", path));
}

void run_manual(const Arguments& arguments, CommandContext& context) {
  const Path folder = context.path(arguments.operands().front());
  update_page(folder / "bark.1", nullptr, context.reporter());
  for (const Command* command : all_commands()) {
    if (command->visibility == Visibility::hidden) continue;
    update_page(folder / (command->page_name() + ".1"), command, context.reporter());
  }
}

}  // namespace

extern constexpr Command manual_command{
    .name = "__manual",
    .usage = "FOLDER",
    .summary = "bring the manual's sources up to date",
    .description =
        "Rewrites the generated parts of the pages in FOLDER, and creates those that are missing.",
    .operands = {.min = 1, .max = 1, .first = Completes::directory},
    .visibility = Visibility::hidden,
    .run = run_manual};

}  // namespace bark
