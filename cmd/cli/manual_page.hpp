#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"

// The parts of the manual that come from the command table. In a page, each stands between the
// lines `.\" begin generated PART` and `.\" end generated`; the rest is written by hand.
namespace bark {

// The skeleton of a new page, whose generated parts are still empty.
[[nodiscard]] std::string new_manual_page(const Command& command, std::string_view date);

// Returns the page with its generated parts rewritten. `command` is null for bark(1) itself.
[[nodiscard]] std::string refresh_manual_page(std::string_view page, const Command* command);

}  // namespace bark
