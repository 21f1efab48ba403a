#pragma once

#include <cstdint>

namespace bark {

// Why a filter could not test a record in the way that its user probably meant.
enum class TestProblem : std::uint8_t {
  none,
  // These are usual in a topic that holds several kinds of record.
  no_field,
  other_type,
  not_json,
  // One record with any of these deserves a warning.
  malformed_object,  // starts like an object and has the search text, but is not JSON
  quoted_field,      // {"id":"42"} under id == 42
  quoted_operand,    // {"id":42} under id == "42"
  carriage_return,   // before $
  byte_order_mark,   // after ^
};

// The result of one Grep or Where on one record.
struct TestResult {
  bool passes = false;
  TestProblem problem = TestProblem::none;
  bool is_uncertain = false;  // without the problem, `passes` might be the opposite

  [[nodiscard]] bool deserves_warning() const { return problem >= TestProblem::malformed_object; }
  [[nodiscard]] bool is_unreadable() const {
    return problem == TestProblem::not_json || problem == TestProblem::malformed_object;
  }
};

}  // namespace bark
