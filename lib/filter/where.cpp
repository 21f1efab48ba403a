#include "filter/where.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/trim.hpp"

namespace bark {
namespace {

constexpr std::string_view operator_chars = "=!<>~";
constexpr std::string_view test_blanks = " \t";

[[noreturn]] void fail_test(std::string_view test, const Message& reason) {
  throw Error(ErrorKind::usage,
              "cannot use " + hint(Hint::where_label) + (quote(test) + ": ") + reason);
}

// Returns the position of the first operator character outside a quoted name, or the text's size.
std::size_t operator_position(std::string_view test) {
  std::size_t at = 0;
  while (at < test.size() && operator_chars.find(test[at]) == std::string_view::npos) {
    const JsonParse name = test[at] == '"' ? parse_json_prefix(test.substr(at)) : JsonParse{};
    at += name.value ? name.value->text().size() : 1;
  }
  return at;
}

bool is_quoted_by(std::string_view text, char symbol) {
  return text.size() >= 2 && text.front() == symbol && text.back() == symbol;
}

// Detects `a == 1 and b == 2`. Its tail would be read as one string, and silently match nothing.
bool joins_tests(std::string_view operand) {
  return std::ranges::any_of(
      std::array{" and ", " or ", " AND ", " OR ", "&&", "||"}, [&](const char* word) {
        return operand.find_first_of(operator_chars, operand.find(word)) != std::string_view::npos;
      });
}

bool has_short_escape(char byte) {
  return std::string_view("\"\\/\n\r\t\b\f").find(byte) != std::string_view::npos;
}

}  // namespace

Where::Where(std::string_view test) : text_(test) {
  // These follow the order of Operator, in which "<=" comes before its prefix "<".
  constexpr std::array<std::string_view, 7> spellings{"==", "!=", "<=", ">=", "<", ">", "~"};
  const std::size_t position = operator_position(test);
  const std::string_view subject = trimmed(test.substr(0, position), test_blanks);
  const auto* const spelling = std::ranges::find_if(spellings, [&](std::string_view symbol) {
    return test.substr(position).starts_with(symbol);
  });
  if (subject.empty() || spelling == spellings.end()) {
    fail_test(test, "write FIELD OP VALUE, such as 'status >= 500'; OP is == != < <= > >= or ~");
  }
  operator_ = static_cast<Operator>(spelling - spellings.begin());
  field_and_operator_ = format("{} {}", subject, *spelling);
  parse_subject(subject);
  parse_operand(trimmed(test.substr(position + spelling->size()), test_blanks));
  choose_literals();
}

void Where::parse_subject(std::string_view text) {
  constexpr std::string_view header_prefix = "header.";
  if (text == "key") {
    subject_ = Subject::key;
  } else if (text.starts_with(header_prefix)) {
    subject_ = Subject::header;
    text.remove_prefix(header_prefix.size());
    header_ = is_quoted_by(text, '"') ? FieldPath::parse(text).steps().front().name : text;
  } else {
    path_ = FieldPath::parse(text);
  }
}

void Where::parse_operand(std::string_view text) {
  const std::string_view test = text_;
  if (text.empty()) fail_test(test, R"(the value is missing; the empty string is "")");
  const bool quoted = is_quoted_by(text, '"') || is_quoted_by(text, '\'');
  operand_ = quoted ? text.substr(1, text.size() - 2) : text;
  if (operator_ == Operator::matches) {
    grep_.emplace(operand_);
    return;
  }
  const std::optional<JsonValue> json = parse_json(text).value;
  if (json) {
    Buffer scratch;
    kind_ = json->kind();
    if (kind_ == JsonKind::string) operand_ = json->string(scratch);
  } else if (joins_tests(text) && (!quoted || operand_.find(text[0]) != std::string::npos)) {
    fail_test(test, "it takes one test" + hint(Hint::several_tests));
  } else if (!quoted && (text.find_first_of("\"'") == 0 || text.find_first_of("=<>~") == 0)) {
    fail_test(test, "the value starts with a stray mark; if it is meant, put the value in quotes");
  }
  if (kind_ == JsonKind::array || kind_ == JsonKind::object) {
    fail_test(test, "the value must be a number, a string, true, false or null");
  }
  if (is_ordering() && kind_ != JsonKind::number && kind_ != JsonKind::string) {
    fail_test(test, "true, false and null have no order; use == or !=");
  }
  if (kind_ == JsonKind::string) unquoted_ = parse_scalar(operand_);
  is_non_finite_ = is_non_finite(text);
}

void Where::choose_literals() {
  const bool equals_string = operator_ == Operator::equal && kind_ == JsonKind::string;
  std::string wanted = equals_string ? operand_ : "";
  if (grep_) wanted = grep_->regex().required();
  if (subject_ != Subject::field) {
    required_literal_ = Literal(wanted.empty() ? header_ : wanted);
    return;
  }
  if (std::ranges::none_of(wanted, has_short_escape)) {
    required_literal_ = Literal(equals_string && !is_non_finite_ ? '"' + wanted + '"' : wanted);
    unicode_escape_.emplace("\\u");
  }
  for (const FieldPath::Step& step : path_.steps()) {
    if (!step.index) field_name_ = Literal(step.name);
  }
  if (operator_ == Operator::equal && kind_ == JsonKind::number) wanted = operand_;
  search_text_ = wanted.empty() ? field_name_ : Literal(wanted);
  search_text_may_be_escaped_ = std::ranges::any_of(wanted, [](char byte) {
    return has_short_escape(byte) || static_cast<unsigned char>(byte) >= 0x80;
  });
}

Message Where::explain(TestProblem problem, const Record& record) const {
  if (problem == TestProblem::carriage_return || problem == TestProblem::byte_order_mark) {
    return Grep::explain(problem);
  }
  if (subject_ == Subject::header) return format("there is no header {}", quote(header_));
  const FieldLookup field = path_.find(record.value.value_or(""), JsonDialect::lenient);
  if (field.error) {
    return format("the value {} is not JSON ({})", quote(record.value.value_or("")),
                  describe(field.error->flaw)) +
           hint(Hint::value_is_not_json);
  }
  if (!field.value) return format("there is no field {}", quote(path_.text()));
  const std::string cause =
      format("{} is {}, {}, and is compared with {}", quote(path_.text()),
             describe(field.value->kind()), quote(field.value->text()), describe(kind_));
  if (problem == TestProblem::quoted_field) return cause + advise_on_quotes('"' + operand_ + '"');
  if (problem == TestProblem::quoted_operand && unquoted_) {
    return cause + advise_on_quotes(unquoted_->text);
  }
  return cause + "; write a value of the field's type, or use ~, which matches any type's text";
}

Message Where::advise_on_quotes(std::string_view operand) const {
  const Message advice =
      "; write " + hint(Hint::where_label) + format("'{} {}'", field_and_operator_, operand);
  if (is_ordering() && kind_ == JsonKind::number) {
    return advice + ", which compares text, and so is right only for numbers of one length";
  }
  return advice + ", or use ~, which matches either type";
}

}  // namespace bark
