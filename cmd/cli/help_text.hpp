#pragma once

#include <string>

#include "cli/command_line.hpp"
#include "cli/terminal.hpp"

namespace bark {

// The help for the command that `line` names or, if the name is incomplete, a list of commands.
[[nodiscard]] std::string help_text(const CommandLine& line, const Terminal& terminal);

}  // namespace bark
