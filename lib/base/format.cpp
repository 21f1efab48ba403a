#define FMT_HEADER_ONLY
#include "base/format.hpp"

namespace bark::detail {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace bark::detail
