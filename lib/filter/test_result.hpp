#pragma once

#include <cstdint>

namespace bark {

// What kept a filter from testing a record in the way that its user probably meant.
enum class Obstacle : std::uint8_t {
  none,
  // These are usual in a topic that holds several kinds of record.
  no_field,
  other_type,
  not_json,
  // One record with any of these deserves a warning.
  malformed_object,  // starts like an object, holds the text sought, and is not JSON
  quoted_field,      // {"id":"42"} under id == 42
  quoted_operand,    // {"id":42} under id == "42"
  carriage_return,   // before $
  byte_order_mark,   // after ^
};

// The outcome of one --grep or --where for one record.
struct TestResult {
  bool passes = false;
  Obstacle obstacle = Obstacle::none;
  bool is_doubtful = false;  // without the obstacle, `passes` might be the opposite

  [[nodiscard]] bool deserves_warning() const { return obstacle >= Obstacle::malformed_object; }
  [[nodiscard]] bool is_unreadable() const {
    return obstacle == Obstacle::not_json || obstacle == Obstacle::malformed_object;
  }
};

}  // namespace bark
