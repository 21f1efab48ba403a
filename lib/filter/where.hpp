#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/literal.hpp"
#include "base/message.hpp"
#include "filter/grep.hpp"
#include "json/field_path.hpp"
#include "record/record.hpp"

namespace bark {

// One test of --where: FIELD OP VALUE. Safe from any thread. where.cpp parses and explains it, and
// where_compare.cpp applies it.
//
// A record without the field never passes. Numbers compare exactly, and strings by their bytes.
// Values of different types are unequal and have no order, so 7 is not "7". A key or a header has
// no type of its own: it may be null, and otherwise takes VALUE's type where its bytes allow. Of
// headers with one name, the last counts. `~` looks in a string's bytes, or any other JSON's text.
class Where {
 public:
  // Throws a usage error that shows the accepted form.
  explicit Where(std::string_view test);

  // As it was typed.
  [[nodiscard]] const std::string& text() const { return text_; }
  // Null for a test of the key or a header.
  [[nodiscard]] const FieldPath* path() const {
    return subject_ == Subject::field ? &path_ : nullptr;
  }

  // FIELD != null, which asks for the records that have the field.
  [[nodiscard]] bool tests_presence() const {
    return kind_ == JsonKind::null && operator_ == Operator::unequal;
  }

  [[nodiscard]] TestResult test(const Record& record) const;
  // The cause of an obstacle that this record has met, and what to write.
  [[nodiscard]] Message explain(Obstacle obstacle, const Record& record) const;

  // False only if no record whose bytes are among these can pass.
  [[nodiscard]] bool may_pass(std::string_view bytes) const {
    return required_literal_.occurs_in(bytes) || (escape_ && escape_->occurs_in(bytes));
  }
  // False only if none can pass or get a doubtful verdict.
  [[nodiscard]] bool may_pass_or_doubt(std::string_view bytes) const;
  // Whether a value that is JSON can get a doubtful verdict.
  [[nodiscard]] bool can_be_ambiguous() const;

 private:
  enum class Subject { field, key, header };
  enum class Operator { equal, unequal, at_most, at_least, less, greater, matches };
  // A number or a boolean, as JSON writes it.
  struct Scalar {
    JsonKind kind;
    std::string text;
  };

  void read_subject(std::string_view text);
  void read_operand(std::string_view text);
  void choose_literals();
  [[nodiscard]] bool orders() const {
    return operator_ != Operator::equal && operator_ != Operator::unequal;
  }
  [[nodiscard]] Message advise_on_quotes(std::string_view operand) const;

  // What the content of a string would be without its quotes.
  [[nodiscard]] static std::optional<Scalar> scalar_in(std::string_view text);
  [[nodiscard]] bool holds_text_sought(std::string_view bytes) const;
  [[nodiscard]] TestResult test_bytes(NullableBytes bytes) const;
  // In these, a string is given as its bytes, and any other value as its JSON.
  [[nodiscard]] TestResult test_value(JsonKind kind, std::string_view text) const;
  [[nodiscard]] TestResult test_other_type(JsonKind kind, std::string_view text) const;
  [[nodiscard]] bool compare(JsonKind kind, std::string_view left, std::string_view right) const;

  std::string text_;
  std::string lead_;  // FIELD OP, for advice
  Subject subject_ = Subject::field;
  FieldPath path_;
  std::string header_;
  Operator operator_ = Operator::equal;
  JsonKind kind_ = JsonKind::string;
  std::string operand_;
  std::optional<Scalar> unquoted_;  // if the operand is a string such as "42"
  bool is_non_finite_ = false;      // a bare NaN or Infinity, which is a string and a number
  std::optional<Grep> grep_;
  Literal required_literal_;       // what a passing record must hold,
  std::optional<Literal> escape_;  // unless it holds this, which can spell it another way
  // What a value that is not JSON is searched for.
  Literal field_name_;
  Literal sought_;
  bool sought_may_be_escaped_ = false;
};

// NaN, Infinity or -Infinity, which Python writes where JSON has no number.
[[nodiscard]] bool is_non_finite(std::string_view text);

}  // namespace bark
