#pragma once

// fmt's assertions would need a symbol from its shared library, which is not linked.
#define FMT_ASSERT(condition, message) static_cast<void>(0)
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/ids.hpp"

namespace bark {
namespace detail {

template <class Value>
const Value& plain(const Value& value) {
  return value;
}

template <class Axis>
const std::int64_t& plain(const Point<Axis>& point) {
  return point.value;
}

template <class Path>
  requires requires(const Path& path) { path.native(); }
const std::string& plain(const Path& path) {
  return path.native();
}

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

}  // namespace detail

template <class... Arguments>
using Pattern = fmt::format_string<decltype(detail::plain(std::declval<const Arguments&>()))...>;

// Works like fmt::format, but also accepts Points and paths, and compiles fmt's implementation only
// once. It is an object so that argument-dependent lookup cannot find std::format.
inline constexpr struct {
  template <class... Arguments>
  [[nodiscard]] std::string operator()(Pattern<Arguments...> pattern,
                                       const Arguments&... arguments) const {
    return detail::format_erased(pattern, fmt::make_format_args(detail::plain(arguments)...));
  }
} format;

}  // namespace bark
