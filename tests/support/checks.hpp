#pragma once

#include <doctest/doctest.h>

#include <optional>
#include <ostream>
#include <string_view>

#include "base/error.hpp"
#include "cli/hints.hpp"

namespace bark {

template <class Axis>
std::ostream& operator<<(std::ostream& out, Point<Axis> point) {
  return out << point.value;
}

// The Error that `action` throws, if it throws one.
template <class Action>
std::optional<Error> error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

// Checks that `action` throws this kind of error, with these words in its message.
template <class Action>
void check_fails(ErrorKind fault, std::string_view words, Action action) {
  const std::optional<Error> error = error_of(action);
  const std::string message = error ? with_hints(error->message()) : "(it did not fail)";
  INFO("expected \"", std::string(words), "\" in: ", message);
  CHECK((error && error->kind() == fault));
  CHECK(message.find(words) != std::string::npos);
}

}  // namespace bark
