#include "stream/where.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/trim.hpp"
#include "json/decimal.hpp"

namespace bark {
namespace {

constexpr std::string_view operator_marks = "=!<>~";
constexpr std::string_view test_blanks = " \t";

[[noreturn]] void refuse_test(std::string_view test, std::string_view reason) {
  fail(Fault::usage, "cannot use --where {}: {}", quote(test), reason);
}

// The first mark of an operator that is not inside a quoted name, or the end.
std::size_t operator_place(std::string_view test) {
  std::size_t at = 0;
  while (at < test.size() && operator_marks.find(test[at]) == std::string_view::npos) {
    const JsonParse name = test[at] == '"' ? parse_json_prefix(test.substr(at)) : JsonParse{};
    at += name.value ? name.value->text().size() : 1;
  }
  return at;
}

bool is_within(std::string_view text, char mark) {
  return text.size() >= 2 && text.front() == mark && text.back() == mark;
}

// Read as one string, `a == 1 and b == 2` would silently match nothing.
bool joins_tests(std::string_view operand) {
  return std::ranges::any_of(
      std::array{" and ", " or ", " AND ", " OR ", "&&", "||"}, [&](const char* word) {
        return operand.find_first_of(operator_marks, operand.find(word)) != std::string_view::npos;
      });
}

bool has_short_escape(char byte) {
  return std::string_view("\"\\/\n\r\t\b\f").find(byte) != std::string_view::npos;
}

}  // namespace

Where::Where(std::string_view test) {
  // In the order of Operator, which has each one before those that it starts with.
  constexpr std::array<std::string_view, 7> spellings{"==", "!=", "<=", ">=", "<", ">", "~"};
  const std::size_t place = operator_place(test);
  const std::string_view subject = trimmed(test.substr(0, place), test_blanks);
  const auto* const spelling = std::ranges::find_if(
      spellings, [&](std::string_view mark) { return test.substr(place).starts_with(mark); });
  if (subject.empty() || spelling == spellings.end()) {
    refuse_test(test, "write FIELD OP VALUE, such as 'status >= 500'; OP is == != < <= > >= or ~");
  }
  operator_ = static_cast<Operator>(spelling - spellings.begin());
  read_subject(subject);
  read_operand(trimmed(test.substr(place + spelling->size()), test_blanks), test);
  choose_evidence();
}

void Where::read_subject(std::string_view text) {
  constexpr std::string_view header_prefix = "header.";
  if (text == "key") {
    subject_ = Subject::key;
  } else if (text.starts_with(header_prefix)) {
    subject_ = Subject::header;
    text.remove_prefix(header_prefix.size());
    header_ = is_within(text, '"') ? FieldPath::parse(text).steps().front().name : text;
  } else {
    path_ = FieldPath::parse(text);
  }
}

void Where::read_operand(std::string_view text, std::string_view test) {
  if (text.empty()) refuse_test(test, R"(the value is missing; the empty string is "")");
  const bool quoted = is_within(text, '"') || is_within(text, '\'');
  operand_ = quoted ? text.substr(1, text.size() - 2) : text;
  if (operator_ == Operator::matches) {
    regex_.emplace(operand_);
    return;
  }
  const std::optional<JsonValue> json = parse_json(text).value;
  if (json) {
    Buffer scratch;
    kind_ = json->kind();
    if (kind_ == JsonKind::string) operand_ = json->string(scratch);
  } else if (joins_tests(text) && (!quoted || operand_.find(text[0]) != std::string::npos)) {
    refuse_test(test, "it takes one test; repeat --where for each that must hold");
  } else if (!quoted && (text.find_first_of("\"'") == 0 || text.find_first_of("=<>~") == 0)) {
    refuse_test(test,
                "the value starts with a stray mark; if it is meant, put the value in quotes");
  }
  if (kind_ == JsonKind::array || kind_ == JsonKind::object) {
    refuse_test(test, "the value must be a number, a string, true, false or null");
  }
  const bool orders = operator_ != Operator::equal && operator_ != Operator::unequal;
  if (orders && kind_ != JsonKind::number && kind_ != JsonKind::string) {
    refuse_test(test, "true, false and null have no order; use == or !=");
  }
}

void Where::choose_evidence() {
  const bool equals_string = operator_ == Operator::equal && kind_ == JsonKind::string;
  std::string wanted = equals_string ? operand_ : "";
  if (regex_) wanted = regex_->required();
  if (subject_ != Subject::field) {
    evidence_ = Literal(wanted.empty() ? header_ : wanted);
  } else if (std::ranges::none_of(wanted, has_short_escape)) {
    evidence_ = Literal(equals_string ? '"' + wanted + '"' : wanted);
    disguise_.emplace("\\u");
  }
}

bool Where::passes(const Record& record) const {
  if (subject_ == Subject::key) return passes_bytes(record.key);
  if (subject_ == Subject::header) {
    std::optional<Header> last;
    for (const Header& header : record.headers) {
      if (header.name == header_) last = header;
    }
    return last && passes_bytes(last->value);
  }
  // Searching a record costs a fraction of parsing it.
  if (!record.value || !may_pass(*record.value)) return false;
  const FieldLookup field = path_.find(*record.value);
  return field.value && passes_json(*field.value);
}

bool Where::passes_json(JsonValue value) const {
  Buffer scratch;
  const JsonKind kind = value.kind();
  return holds(kind, kind == JsonKind::string ? value.string(scratch) : value.text());
}

bool Where::passes_bytes(NullableBytes bytes) const {
  if (!bytes) return !regex_ && holds(JsonKind::null, "null");
  if (kind_ == JsonKind::number || kind_ == JsonKind::boolean) {
    const std::optional<JsonValue> json = parse_json(*bytes).value;
    if (json && json->text().size() == bytes->size()) return holds(json->kind(), *bytes);
  }
  return holds(JsonKind::string, *bytes);
}

bool Where::holds(JsonKind kind, std::string_view text) const {
  if (regex_) return regex_->occurs_in(text);
  if (kind != kind_) return operator_ == Operator::unequal;
  const std::strong_ordering order = kind == JsonKind::number ? Decimal(text) <=> Decimal(operand_)
                                                              : text <=> std::string_view(operand_);
  switch (operator_) {
    case Operator::equal:
      return std::is_eq(order);
    case Operator::at_most:
      return std::is_lteq(order);
    case Operator::at_least:
      return std::is_gteq(order);
    case Operator::less:
      return std::is_lt(order);
    case Operator::greater:
      return std::is_gt(order);
    default:
      return std::is_neq(order);
  }
}

}  // namespace bark
