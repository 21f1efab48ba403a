#include "options/time_zone.hpp"

#include "base/time.hpp"
#include "base/time_zone.hpp"
#include "base/trim.hpp"
#include "base/units.hpp"
#include "cli/arguments.hpp"

namespace bark {

void check_time_zone(const Arguments& arguments, Reporter& reporter) {
  for (const Option* option : arguments.command().options()) {
    if ((option->value != "TIME" && option->value != "POS") || !arguments.has(option->name)) {
      continue;
    }
    const std::string_view text = trimmed(arguments.values(option->name).back(), " \t\r\n");
    const bool is_offset = option->value == "POS" && to_integer(text);
    if (is_offset || !depends_on_zone(text)) continue;
    if (const std::optional<std::string> warning = unknown_zone_warning()) reporter.warn(*warning);
    return;
  }
}

}  // namespace bark
