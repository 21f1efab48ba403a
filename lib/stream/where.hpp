#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/literal.hpp"
#include "base/regex.hpp"
#include "json/field_path.hpp"
#include "record/record.hpp"

namespace bark {

// One test of --where: FIELD OP VALUE. Safe from any thread.
//
// A record without the field never passes. Numbers compare exactly, and strings by their bytes.
// Values of different types are unequal and have no order, so 7 is not "7". A key or a header has
// no type of its own: it may be null, and otherwise takes VALUE's type where its bytes allow. Of
// headers with one name, the last counts. `~` looks in a string's bytes, or any other JSON's text.
class Where {
 public:
  // Throws a usage error that shows the accepted form.
  explicit Where(std::string_view test);

  [[nodiscard]] bool passes(const Record& record) const;
  // False only if no record whose bytes are among these can pass.
  [[nodiscard]] bool may_pass(std::string_view bytes) const {
    return evidence_.occurs_in(bytes) || (disguise_ && disguise_->occurs_in(bytes));
  }

 private:
  enum class Subject { field, key, header };
  enum class Operator { equal, unequal, at_most, at_least, less, greater, matches };

  void read_subject(std::string_view text);
  void read_operand(std::string_view text, std::string_view test);
  void choose_evidence();

  [[nodiscard]] bool passes_json(JsonValue value) const;
  [[nodiscard]] bool passes_bytes(NullableBytes bytes) const;
  // `text` is a string's bytes, and any other value's JSON.
  [[nodiscard]] bool holds(JsonKind kind, std::string_view text) const;

  Subject subject_ = Subject::field;
  FieldPath path_;
  std::string header_;
  Operator operator_ = Operator::equal;
  JsonKind kind_ = JsonKind::string;
  std::string operand_;  // in the form that holds() takes
  std::optional<Regex> regex_;
  Literal evidence_;                 // what a passing record must hold,
  std::optional<Literal> disguise_;  // unless it holds this, which can spell it another way
};

}  // namespace bark
