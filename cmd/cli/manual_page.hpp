#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"

// The parts of the manual that come from the command table. In a page, each stands between the
// lines `.\" begin generated PART` and `.\" end generated`; the rest of the page is its author's.
namespace bark {

// A page to start from. Its generated parts are still empty.
[[nodiscard]] std::string new_manual_page(const Command& command, std::string_view date);

// The page with each generated part written afresh. `command` is null for bark(1) itself.
[[nodiscard]] std::string refresh_manual_page(std::string_view page, const Command* command);

}  // namespace bark
