#include "schema/pattern.hpp"

#include <algorithm>
#include <string>

#include "base/utf8.hpp"
#include "schema/pattern_escapes.hpp"

namespace bark {
namespace {

bool passes_test(const SchemaPattern::Test& test, std::string_view text) {
  return test.regex.occurs_in(text) == test.must_match;
}

std::string tagged_text(std::string_view text,
                        const std::vector<SchemaPattern::Test>& look_aheads) {
  std::string tagged;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || starts_code_point(text[at])) {
      for (std::size_t index = 0; index < look_aheads.size(); ++index) {
        if (passes_test(look_aheads[index], text.substr(at))) tagged += 'm' + std::to_string(index);
      }
      if (at < text.size()) tagged += 'c';
    }
    tagged += text.substr(at, 1);
  }
  return tagged;
}

bool matches_alternative(const SchemaPattern::Alternative& one, std::string_view text) {
  if (one.least_length > 0 || std::ssize(text) > one.most_length) {
    const std::int64_t length = count_code_points(text);
    if (length < one.least_length || length > one.most_length) return false;
  }
  for (std::size_t index = 0; index + 1 < one.tests.size(); ++index) {
    if (!passes_test(one.tests[index], text)) return false;
  }
  if (one.inner_look_aheads.empty()) return passes_test(one.tests.back(), text);
  return passes_test(one.tests.back(), tagged_text(text, one.inner_look_aheads));
}

std::string with_unicode_escapes_replaced(std::string_view rest) {
  std::string result;
  while (!rest.empty()) {
    if (rest.starts_with("\\u")) {
      result += take_unicode_escape(rest);
    } else {
      result += take_pattern_bytes(rest, rest[0] == '\\' ? 2 : 1);
    }
  }
  return result;
}

}  // namespace

SchemaPattern::SchemaPattern(std::string_view pattern, PatternSyntax syntax) {
  if (syntax == PatternSyntax::ecma) {
    alternatives_ = translate_ecma_pattern(pattern);
  } else {
    alternatives_.emplace_back().tests.push_back({Regex(with_unicode_escapes_replaced(pattern))});
  }
}

bool SchemaPattern::occurs_in(std::string_view text) const {
  return std::ranges::any_of(
      alternatives_, [&](const Alternative& one) { return matches_alternative(one, text); });
}

std::int64_t SchemaPattern::searches(std::int64_t bytes) const {
  std::int64_t total = 0;
  for (const Alternative& one : alternatives_) {
    total += std::ssize(one.tests) + std::ssize(one.inner_look_aheads) * (bytes + 1);
  }
  return total;
}

std::int64_t SchemaPattern::instructions() const {
  std::int64_t total = 0;
  for (const Alternative& one : alternatives_) {
    for (const Test& test : one.tests) total += test.regex.instructions();
    for (const Test& test : one.inner_look_aheads) total += test.regex.instructions();
  }
  return total;
}

std::int64_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, starts_code_point);
}

}  // namespace bark
