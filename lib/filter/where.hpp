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

// One test of the form FIELD OP VALUE. where.cpp parses and explains it, and where_compare.cpp
// applies it. Thread-safe.
//
// A record without the field never passes. Numbers compare exactly, and strings by their bytes.
// Values of different types are unequal and unordered, so 7 is not "7". A key or a header has no
// type of its own: it may be null, and otherwise has VALUE's type if its bytes parse as that. If a
// header is repeated, the last one wins. `~` searches a string's bytes, or any other value's JSON
// text.
class Where {
 public:
  // Throws a usage error that shows the accepted form.
  explicit Where(std::string_view test);

  [[nodiscard]] const std::string& text() const { return text_; }
  // Returns null for a test of the key or a header.
  [[nodiscard]] const FieldPath* path() const {
    return subject_ == Subject::field ? &path_ : nullptr;
  }

  // Returns true for FIELD != null, which selects the records that have the field.
  [[nodiscard]] bool tests_presence() const {
    return kind_ == JsonKind::null && operator_ == Operator::unequal;
  }

  [[nodiscard]] TestResult test(const Record& record) const;
  // Does the same for a caller that has already looked up path() in `value`, leniently.
  [[nodiscard]] TestResult test_field(const FieldLookup& field, std::string_view value) const;
  // Explains a problem that test() returned for this record, and how to fix the test.
  [[nodiscard]] Message explain(TestProblem problem, const Record& record) const;

  // This prefilter returns false only if no record within `bytes` can pass.
  [[nodiscard]] bool may_pass(std::string_view bytes) const {
    return required_literal_.occurs_in(bytes) ||
           (unicode_escape_ && unicode_escape_->occurs_in(bytes));
  }
  // Returns false only if no record within `bytes` can pass or have an uncertain result.
  [[nodiscard]] bool may_pass_or_be_uncertain(std::string_view bytes) const;
  // Returns true if a valid JSON value can have an uncertain result.
  [[nodiscard]] bool can_be_ambiguous() const;

 private:
  enum class Subject { field, key, header };
  enum class Operator { equal, unequal, at_most, at_least, less, greater, matches };
  // A number or a boolean, as JSON writes it.
  struct Scalar {
    JsonKind kind;
    std::string text;
  };

  void parse_subject(std::string_view text);
  void parse_operand(std::string_view text);
  void choose_literals();
  [[nodiscard]] bool is_ordering() const {
    return operator_ != Operator::equal && operator_ != Operator::unequal;
  }
  [[nodiscard]] Message advise_on_quotes(std::string_view operand) const;

  // Parses a string's content as a number or a boolean, to detect a value such as "42".
  [[nodiscard]] static std::optional<Scalar> parse_scalar(std::string_view text);
  [[nodiscard]] bool contains_search_text(std::string_view bytes) const;
  [[nodiscard]] TestResult test_bytes(NullableBytes bytes) const;
  // In these functions, a string is passed unescaped, and any other value as JSON text.
  [[nodiscard]] TestResult test_value(JsonKind kind, std::string_view text) const;
  [[nodiscard]] TestResult test_other_type(JsonKind kind, std::string_view text) const;
  [[nodiscard]] bool compare(JsonKind kind, std::string_view left, std::string_view right) const;

  std::string text_;
  std::string field_and_operator_;  // for advice in messages
  Subject subject_ = Subject::field;
  FieldPath path_;
  std::string header_;
  Operator operator_ = Operator::equal;
  JsonKind kind_ = JsonKind::string;
  std::string operand_;
  std::optional<Scalar> unquoted_;  // set if the operand is a string such as "42"
  bool is_non_finite_ = false;      // a bare NaN or Infinity compares as a string or a number
  std::optional<Grep> grep_;
  Literal required_literal_;               // a passing record contains this literal,
  std::optional<Literal> unicode_escape_;  // or this escape, which could spell it
  // A value that is not JSON is searched for these, to decide whether it might have matched.
  Literal field_name_;
  Literal search_text_;
  bool search_text_may_be_escaped_ = false;
};

// Recognises NaN, Infinity and -Infinity, which Python writes although JSON lacks them.
[[nodiscard]] bool is_non_finite(std::string_view text);

}  // namespace bark
