#include "json/schema_pattern.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "json/schema_pattern_escapes.hpp"

namespace bark {
namespace {

// RE2's limit on a repeat, and on the product of nested ones.
constexpr std::int64_t re2_most_repeats = 1000;
// For the text of all longer repeats, if each were written out.
constexpr std::int64_t most_repeated_bytes = 4 * mib;
constexpr int most_look_aheads = 64;

// {least}, {least,} or {least,most}.
struct CountedRepeat {
  std::int64_t least = 0;
  std::optional<std::int64_t> most;
  std::size_t bytes = 0;
};

std::optional<CountedRepeat> counted_repeat_at(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789,", 1);
  if (end == std::string_view::npos || text[end] != '}') return std::nullopt;
  const std::vector<std::string_view> bounds = split(text.substr(1, end - 1), ',');
  const std::optional<std::int64_t> least = to_integer(bounds.front());
  const std::optional<std::int64_t> most = to_integer(bounds.back());
  if (bounds.size() > 2 || !least || (!bounds.back().empty() && most < least)) return std::nullopt;
  return CountedRepeat{*least, most, end + 1};
}

// The same as `atom` with this repeat, in repeats of at most `block`. Each number of repeats has
// only one way to match, which keeps RE2's automaton small.
std::string repeat_in_blocks(std::string_view atom, CountedRepeat repeat, std::int64_t block) {
  std::string result = "(?:";
  for (std::int64_t left = repeat.least; left > 0; left -= block) {
    result += bark::format("{}{{{}}}", atom, std::min(left, block));
  }
  if (!repeat.most) return result + bark::format("{}*)", atom);
  std::int64_t optional = *repeat.most - repeat.least;
  std::string closing;
  for (; optional > block; optional -= block) {
    result += bark::format("(?:{}{{{}}}", atom, block);
    closing += bark::format("|{}{{0,{}}})", atom, block - 1);
  }
  return result + bark::format("{}{{0,{}}}{})", atom, optional, closing);
}

// Rewrites a pattern in RE2's syntax, in one pass. It leaves most syntax errors for RE2 to find.
class PatternTranslator {
 public:
  explicit PatternTranslator(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  std::vector<SchemaPattern::Alternative> run() {
    while (!rest_.empty()) step();
    end_alternative();
    if (plain_) alternatives_.emplace_back().tests.push_back({Regex(*plain_, pattern_)});
    return std::move(alternatives_);
  }

 private:
  // What a repeat would apply to: a character, a class or a group.
  struct Atom {
    std::size_t start = 0;     // in out_
    std::int64_t repeats = 1;  // the largest product of nested repeats in it
  };
  struct Group {
    Atom atom;
    bool dot_matches_all = false;    // under RE2's flag (?s)
    std::optional<bool> must_match;  // for a look-ahead
  };

  void step() {
    switch (rest_[0]) {
      case '\\':
        return add_atom(take_pattern_escape(rest_, EscapePlace::outside_class));
      case '[':
        return add_atom(take_pattern_class(rest_));
      case '.':
        rest_.remove_prefix(1);
        return add_atom(groups_.back().dot_matches_all ? "." : R"([^\n\r\x{2028}\x{2029}])");
      case '(':
        return open_group();
      case ')':
        if (groups_.size() > 1) return close_group();
        break;
      case '{':
        if (const auto repeat = atom_ ? counted_repeat_at(rest_) : std::nullopt)
          return add_repeat(*repeat);
        break;
      case '|':
        if (groups_.size() > 1) break;
        rest_.remove_prefix(1);
        return end_alternative();
      default:
        break;
    }
    const bool is_operator = std::string_view("^$|*+?").find(rest_[0]) != std::string_view::npos;
    add_atom(take_pattern_bytes(rest_, std::max<std::size_t>(utf8_length(rest_), 1)));
    if (is_operator) atom_.reset();
  }

  void add_atom(std::string_view text) {
    atom_ = Atom{out_.size()};
    out_ += text;
  }

  void open_group() {
    Group group{.atom = Atom{out_.size()}, .dot_matches_all = groups_.back().dot_matches_all};
    atom_.reset();
    const auto starts = [&](std::string_view text) { return rest_.starts_with(text); };
    if (starts("(?=") || starts("(?!") || starts("(?<=") || starts("(?<!")) {
      if (starts("(?<") || out_ != "^") refuse_look_around();
      if (++look_aheads_ > most_look_aheads) {
        fail(Fault::bad_input, "a pattern may have at most {} look-aheads", most_look_aheads);
      }
      group.must_match = take_pattern_bytes(rest_, 3) == "(?=";
      out_ += "(?:";
    } else if (const std::size_t end = starts("(?<") ? rest_.find_first_of(">()", 3) : 0;
               end > 3 && end < rest_.size() && rest_[end] == '>') {
      rest_.remove_prefix(end + 1);
      out_ += "(?:";
    } else if (const std::size_t last = starts("(?") ? rest_.find_first_not_of("imsU-", 2) : 0;
               last > 0 && last < rest_.size() && (rest_[last] == ':' || rest_[last] == ')')) {
      const std::string_view flags = take_pattern_bytes(rest_, last + 1);
      out_ += flags;
      Group& flagged = flags.ends_with(':') ? group : groups_.back();
      if (flags.find('s') != std::string_view::npos)
        flagged.dot_matches_all = flags.rfind('s') < flags.find('-');
      if (flags.ends_with(')')) return;
    } else {
      out_ += take_pattern_bytes(rest_, 1);
    }
    groups_.push_back(group);
  }

  void close_group() {
    const Group group = groups_.back();
    groups_.pop_back();
    out_ += take_pattern_bytes(rest_, 1);
    if (!group.must_match) return note_atom(group.atom);
    if (!rest_.empty() && std::string_view("*+?{").find(rest_[0]) != std::string_view::npos)
      refuse_look_around();
    current_.tests.push_back({Regex(std::exchange(out_, "^"), pattern_), *group.must_match});
    atom_.reset();
  }

  void note_atom(Atom atom) {
    atom_ = atom;
    groups_.back().atom.repeats = std::max(groups_.back().atom.repeats, atom.repeats);
  }

  void add_repeat(CountedRepeat repeat) {
    const std::string_view written = take_pattern_bytes(rest_, repeat.bytes);
    const std::int64_t count = std::max<std::int64_t>(repeat.most.value_or(repeat.least), 1);
    const std::int64_t block = re2_most_repeats / atom_->repeats;
    if (count <= block) {
      out_ += written;
    } else if (repeats_one_class_throughout()) {
      current_.least_length = repeat.least;
      current_.most_length = repeat.most.value_or(current_.most_length);
      out_ += '*';
    } else {
      const std::string atom = out_.substr(atom_->start);
      repeated_bytes_ += std::min(count, most_repeated_bytes) * atom_->repeats * std::ssize(atom);
      if (repeated_bytes_ >= most_repeated_bytes) {
        fail(Fault::bad_input, "the repeat {} is too long; bound the length with maxLength",
             quote(written));
      }
      out_.replace(atom_->start, atom.size(), repeat_in_blocks(atom, repeat, block));
      if (rest_.starts_with('?')) rest_.remove_prefix(1);  // a lazy repeat matches the same texts
    }
    note_atom({atom_->start, atom_->repeats * std::min(count, block)});
    atom_.reset();
  }

  // As in ^.{1,2048}$, where the repeat only bounds the text's length.
  [[nodiscard]] bool repeats_one_class_throughout() const {
    return atom_->start == 1 && out_.starts_with("^[") && rest_ == "$" && groups_.size() == 1;
  }

  void end_alternative() {
    const SchemaPattern::Alternative unbounded;
    if (current_.tests.empty() && current_.least_length == 0 &&
        current_.most_length == unbounded.most_length) {
      plain_ = plain_ ? std::move(*plain_) + "|" + out_ : out_;
    } else {
      current_.tests.push_back({Regex(out_, pattern_)});
      alternatives_.push_back(std::exchange(current_, {}));
    }
    out_.clear();
    atom_.reset();
  }

  [[noreturn]] static void refuse_look_around() {
    fail(Fault::bad_input,
         "bark checks a look-ahead only right after a pattern's leading ^, and no look-behind; "
         "combine patterns with allOf and not");
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::string out_;  // of the top-level alternative that is being read
  std::optional<Atom> atom_;
  std::vector<Group> groups_{Group{}};  // the open ones, after one for the whole pattern
  SchemaPattern::Alternative current_;
  std::vector<SchemaPattern::Alternative> alternatives_;
  std::optional<std::string> plain_;  // the alternatives that need only RE2, joined again
  std::int64_t repeated_bytes_ = 0;
  int look_aheads_ = 0;
};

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
    alternatives_ = PatternTranslator(pattern).run();
  } else {
    alternatives_.emplace_back().tests.push_back({Regex(with_unicode_escapes_replaced(pattern))});
  }
  for (const Alternative& one : alternatives_) searches_ += static_cast<int>(one.tests.size());
}

bool SchemaPattern::occurs_in(std::string_view text) const {
  const auto passes = [&](const Test& test) {
    return test.regex.occurs_in(text) == test.must_match;
  };
  for (const Alternative& one : alternatives_) {
    if (one.least_length > 0 || std::ssize(text) > one.most_length) {
      const std::int64_t length = count_code_points(text);
      if (length < one.least_length || length > one.most_length) continue;
    }
    if (std::ranges::all_of(one.tests, passes)) return true;
  }
  return false;
}

std::int64_t SchemaPattern::instructions() const {
  std::int64_t total = 0;
  for (const Alternative& one : alternatives_) {
    for (const Test& test : one.tests) total += test.regex.instructions();
  }
  return total;
}

std::int64_t count_code_points(std::string_view text) {
  return std::ranges::count_if(
      text, [](char byte) { return (static_cast<std::uint8_t>(byte) & 0xc0U) != 0x80; });
}

}  // namespace bark
