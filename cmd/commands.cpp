#include <array>

#include "cli/command.hpp"

namespace bark {

#define BARK_COMMAND(name) extern const Command name##_command;
#include "commands.inc"
#undef BARK_COMMAND

std::span<const Command* const> all_commands() {
  static constexpr std::array table{
#define BARK_COMMAND(name) &name##_command,
#include "commands.inc"
#undef BARK_COMMAND
  };
  return table;
}

}  // namespace bark
