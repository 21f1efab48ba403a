#include "json/field_path.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "json/scanner.hpp"
#include "json/write.hpp"

namespace bark {
namespace {

using PathStep = FieldPath::Step;

std::optional<PathStep> consume_quoted_name(std::string_view& rest) {
  const std::optional<JsonValue> name = parse_json_prefix(rest).value;
  if (!name) return std::nullopt;
  rest.remove_prefix(name->text().size());
  Buffer scratch;
  return PathStep{std::string(name->string(scratch)), std::nullopt};
}

std::optional<PathStep> consume_name(std::string_view& rest) {
  if (rest.starts_with('"')) return consume_quoted_name(rest);
  const std::string_view name = rest.substr(0, rest.find_first_of(".[]\""));
  if (name.empty()) return std::nullopt;
  rest.remove_prefix(name.size());
  return PathStep{std::string(name), std::nullopt, true};
}

std::optional<PathStep> consume_index(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, rest.find(']'));
  const std::optional<std::int64_t> index = to_integer(digits);
  if (!index || digits.starts_with('-')) return std::nullopt;
  rest.remove_prefix(digits.size());
  return PathStep{"", static_cast<std::size_t>(*index)};
}

std::optional<PathStep> consume_step(std::string_view& rest) {
  if (rest.starts_with('.')) rest.remove_prefix(1);
  if (!rest.starts_with('[')) return consume_name(rest);
  rest.remove_prefix(1);
  std::optional<PathStep> step =
      rest.starts_with('"') ? consume_quoted_name(rest) : consume_index(rest);
  if (!rest.starts_with(']')) return std::nullopt;
  rest.remove_prefix(1);
  return step;
}

// Returns how many leading steps a flat name such as "log.level" matches, or 0.
std::size_t steps_in_flat_name(std::string_view name, std::span<const PathStep> steps) {
  for (std::size_t count = 0; count < steps.size(); ++count) {
    if (!steps[count].is_bare || !name.starts_with(steps[count].name)) break;
    name.remove_prefix(steps[count].name.size());
    if (name.empty()) return count + 1;
    if (name[0] != '.') break;
    name.remove_prefix(1);
  }
  return 0;
}

class FieldSearch {
 public:
  FieldSearch(std::string_view record, JsonDialect dialect, std::span<const PathStep> steps)
      : scanner_(record, dialect), steps_(steps) {}

  FieldLookup run() {
    if (!scanner_.finish(follow(scanner_.start(), 0, 0))) return {std::nullopt, scanner_.error()};
    return {found_ ? found_ : found_flat_, std::nullopt};
  }

 private:
  // Scans a value that the first `matched` steps of the path lead to. `matched` exceeds `depth` if
  // a flat name has matched several steps.
  const char* follow(const char* at, int depth, std::size_t matched) {
    const bool is_flat = static_cast<std::size_t>(depth) != matched;
    if (!is_flat) found_.reset();
    if (matched == steps_.size()) {
      const char* const end = scanner_.value(at, depth);
      if (end != nullptr) (is_flat ? found_flat_ : found_) = json_between(at, end);
      return end;
    }
    const PathStep& step = steps_[matched];
    if (!scanner_.is(at, step.index ? '[' : '{')) return scanner_.value(at, depth);
    if (step.index) {
      std::size_t index = 0;
      return scanner_.array(at, depth, [&](const char* from) {
        return index++ == step.index ? follow(from, depth + 1, matched + 1)
                                     : scanner_.value(from, depth + 1);
      });
    }
    const std::string_view wanted = step.name;
    const bool may_be_flat = matched + 1 < steps_.size();
    return scanner_.object(at, depth, [&](JsonValue name, bool escaped, const char* from) {
      const std::string_view plain = name.between_quotes();
      if (escaped ? name.string_equals(wanted) : same_name(plain, wanted)) {
        return follow(from, depth + 1, matched + 1);
      }
      if (may_be_flat && plain.size() > wanted.size() && (escaped || plain[wanted.size()] == '.')) {
        return follow_flat(name, from, depth + 1, matched);
      }
      return scanner_.value(from, depth + 1);
    });
  }

  // Scans the value of a member whose name may be flat.
  [[gnu::noinline]] const char* follow_flat(JsonValue name, const char* at, int depth,
                                            std::size_t matched) {
    Buffer scratch;
    const std::size_t count = steps_in_flat_name(name.string(scratch), steps_.subspan(matched));
    return count > 0 ? follow(at, depth, matched + count) : scanner_.value(at, depth);
  }

  JsonScanner scanner_;
  std::span<const PathStep> steps_;
  std::optional<JsonValue> found_;
  std::optional<JsonValue> found_flat_;
};

// Scans the value at `at`. On reaching `position` it returns null, and each level adds its step as
// the recursion unwinds. Thus a deep value is scanned only once.
const char* find_path(const char* position, JsonScanner& scanner, const char* at,
                      std::vector<FieldPath::Step>& reversed_steps) {
  if (at >= position) return nullptr;
  if (*at == '[') {
    std::size_t index = 0;
    return scanner.array(at, 0, [&](const char* from) {
      const char* const end = find_path(position, scanner, from, reversed_steps);
      if (end == nullptr) reversed_steps.push_back({"", index});
      ++index;
      return end;
    });
  }
  if (*at != '{') return scanner.value(at, 0);
  return scanner.object(at, 0, [&](JsonValue name, bool /*escaped*/, const char* from) {
    const char* const end = find_path(position, scanner, from, reversed_steps);
    Buffer scratch;
    if (end == nullptr) reversed_steps.push_back({std::string(name.string(scratch)), std::nullopt});
    return end;
  });
}

}  // namespace

FieldPath FieldPath::parse(std::string_view text) {
  FieldPath path;
  path.text_ = text;
  if (text == ".") return path;
  std::string_view rest = text;
  if (text.starts_with("$.") || text.starts_with("$[")) rest.remove_prefix(1);  // as in JSONPath
  do {
    std::optional<Step> step = consume_step(rest);
    if (!step || !(rest.empty() || rest.starts_with('.') || rest.starts_with('['))) {
      fail(ErrorKind::usage,
           R"({} is not a field path; write it like user, .user.id, .items[0].sku or ."odd.name")",
           quote(text));
    }
    path.steps_.push_back(std::move(*step));
  } while (!rest.empty());
  return path;
}

FieldPath FieldPath::to(const char* position, JsonValue record) {
  JsonScanner scanner(record.text());
  std::vector<Step> reversed_steps;
  find_path(position, scanner, scanner.start(), reversed_steps);
  std::ranges::reverse(reversed_steps);
  FieldPath path;
  for (Step& step : reversed_steps) path.add(std::move(step));
  return path;
}

FieldPath FieldPath::member(std::string_view name) const {
  FieldPath path = *this;
  path.add({std::string(name), std::nullopt});
  return path;
}

void FieldPath::add(Step step) {
  if (!step.index && !steps_.empty()) text_ += '.';
  if (step.index) {
    text_ += format("[{}]", *step.index);
  } else if (!step.name.empty() && step.name.find_first_of(".[]\" =!<>~") == std::string::npos) {
    text_ += step.name;
  } else {
    Buffer quoted;
    append_json_string(quoted, step.name);
    text_ += quoted.view();
  }
  steps_.push_back(std::move(step));
}

FieldLookup FieldPath::find(std::string_view record, JsonDialect dialect) const {
  return FieldSearch(record, dialect, steps_).run();
}

}  // namespace bark
