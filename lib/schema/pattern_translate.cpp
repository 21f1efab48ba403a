#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "schema/pattern.hpp"
#include "schema/pattern_escapes.hpp"

namespace bark {
namespace {

// RE2 has this limit on a repeat, and on the product of nested repeats.
constexpr std::int64_t re2_max_repeats = 1000;
// This limits the total size that longer repeats would have if they were written out.
constexpr std::int64_t max_repeated_bytes = 4 * mib;
constexpr std::size_t max_look_aheads = 10;  // each has a digit in the tagged text

// This skips the look-ahead tags before a character of the tagged text.
constexpr std::string_view any_tags = "(?:m.)*";

// A repeat written as {min}, {min,} or {min,max}.
struct CountedRepeat {
  std::int64_t min = 0;
  std::optional<std::int64_t> max;
  std::size_t bytes = 0;
};

std::optional<CountedRepeat> counted_repeat_at(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789,", 1);
  if (end == std::string_view::npos || text[end] != '}') return std::nullopt;
  const std::vector<std::string_view> bounds = split(text.substr(1, end - 1), ',');
  const std::optional<std::int64_t> min = to_integer(bounds.front());
  const std::optional<std::int64_t> max = to_integer(bounds.back());
  if (bounds.size() > 2 || !min || (!bounds.back().empty() && max < min)) return std::nullopt;
  return CountedRepeat{*min, max, end + 1};
}

// Rewrites a long repeat of `atom` as repeats of at most `block`. Each count has only one way to
// match, which keeps RE2's automaton small.
std::string repeat_in_blocks(std::string_view atom, CountedRepeat repeat, std::int64_t block) {
  std::string result = "(?:";
  for (std::int64_t left = repeat.min; left > 0; left -= block) {
    result += format("{}{{{}}}", atom, std::min(left, block));
  }
  if (!repeat.max) return result + format("{}*)", atom);
  std::int64_t optional = *repeat.max - repeat.min;
  std::string closing;
  for (; optional > block; optional -= block) {
    result += format("(?:{}{{{}}}", atom, block);
    closing += format("|{}{{0,{}}})", atom, block - 1);
  }
  return result + format("{}{{0,{}}}{})", atom, optional, closing);
}

// Translates an ECMA-262 pattern to RE2's syntax, one top-level alternative at a time:
// - A look-ahead right after ^ becomes a separate test of the whole text.
// - A later look-ahead restarts the alternative in tagged form; see SchemaPattern::Alternative.
// - A repeat above RE2's limit becomes a bound on the text's length, or several shorter repeats.
// Most syntax errors are left for RE2 to find.
class PatternTranslator {
 public:
  explicit PatternTranslator(std::string_view pattern)
      : pattern_(pattern), rest_(pattern), alternative_(pattern) {}

  std::vector<SchemaPattern::Alternative> run() {
    while (!rest_.empty()) step();
    end_alternative();
    if (plain_) alternatives_.emplace_back().tests.push_back({Regex(*plain_, pattern_)});
    return std::move(alternatives_);
  }

 private:
  // The operand of a repeat: a character, a class or a group.
  struct Atom {
    std::size_t start = 0;     // in out_
    std::int64_t repeats = 1;  // the largest product of nested repeats in it
  };
  struct Group {
    Atom atom;
    bool dot_matches_all = false;    // under RE2's flag (?s)
    std::optional<bool> must_match;  // set for a look-ahead
    bool has_look_ahead = false;
  };

  void step() {
    switch (rest_[0]) {
      case '\\':
        if (tagged_ && rest_.substr(1, 1).find_first_of("bBAzQC01234567") == 0 &&
            !in_leading_look_ahead()) {
          refuse_look_around();
        }
        return add_atom(consume_pattern_escape(rest_, EscapeContext::outside_class));
      case '[':
        return add_atom(consume_pattern_class(rest_));
      case '.':
        rest_.remove_prefix(1);
        return add_atom(groups_.back().dot_matches_all ? "." : R"([^\n\r\x{2028}\x{2029}])");
      case '(':
        return open_group();
      case ')':
        if (groups_.size() > 1) return close_group();
        break;
      case '{':
        if (const auto repeat = atom_ ? counted_repeat_at(rest_) : std::nullopt) {
          return add_repeat(*repeat);
        }
        break;
      case '|':
        if (groups_.size() > 1) break;
        rest_.remove_prefix(1);
        return end_alternative();
      default:
        break;
    }
    if (std::string_view("^$|*+?").find(rest_[0]) != std::string_view::npos) return add_operator();
    add_atom(consume_bytes(rest_, std::max<std::size_t>(utf8_length(rest_), 1)));
  }

  void add_operator() {
    if (rest_[0] == '^' && tagged_ && !out_.empty() && !in_leading_look_ahead()) {
      refuse_look_around();
    }
    if (rest_[0] == '$' && writes_tags()) out_ += any_tags;
    out_ += consume_bytes(rest_, 1);
    atom_.reset();
  }

  void add_atom(std::string_view text) {
    atom_ = Atom{out_.size()};
    out_ += writes_tags() ? format("(?:{}c{})", any_tags, text) : std::string(text);
  }

  [[nodiscard]] bool writes_tags() const { return tagged_ && !look_ahead_start_; }
  [[nodiscard]] bool in_leading_look_ahead() const { return look_ahead_start_ == 1; }
  // Returns `position` if rest_ has one of `bytes` there, and otherwise 0.
  [[nodiscard]] std::size_t found_or_zero(std::size_t position, std::string_view bytes) const {
    return position < rest_.size() && bytes.find(rest_[position]) != std::string_view::npos
               ? position
               : 0;
  }

  void open_group() {
    Group group{.atom = Atom{out_.size()}, .dot_matches_all = groups_.back().dot_matches_all};
    atom_.reset();
    if (rest_.starts_with("(?<=") || rest_.starts_with("(?<!")) refuse_look_around();
    const std::size_t name_end =
        rest_.starts_with("(?<") ? found_or_zero(rest_.find_first_of(">()", 4), ">") : 0;
    const std::size_t flags_end =
        rest_.starts_with("(?") ? found_or_zero(rest_.find_first_not_of("imsU-", 2), ":)") : 0;
    if (rest_.starts_with("(?=") || rest_.starts_with("(?!")) return open_look_ahead(group);
    if (name_end > 0) {
      rest_.remove_prefix(name_end + 1);
      out_ += "(?:";
    } else if (flags_end > 0) {
      const std::string_view flags = consume_bytes(rest_, flags_end + 1);
      if (tagged_ && flags != "(?:") refuse_look_around();
      out_ += flags;
      Group& flagged = flags.ends_with(':') ? group : groups_.back();
      if (flags.find('s') != std::string_view::npos) {
        flagged.dot_matches_all = flags.rfind('s') < flags.find('-');
      }
      if (flags.ends_with(')')) return;
    } else {
      out_ += consume_bytes(rest_, 1);
    }
    groups_.push_back(group);
  }

  void open_look_ahead(Group group) {
    if (look_ahead_start_ || !out_.starts_with('^')) refuse_look_around();
    if (out_ != "^" && !tagged_) return restart_tagged();
    if (current_.tests.size() + current_.inner_look_aheads.size() == max_look_aheads) {
      fail(ErrorKind::bad_input, "a pattern may have at most {} look-aheads in one alternative",
           max_look_aheads);
    }
    group.must_match = consume_bytes(rest_, 3) == "(?=";
    look_ahead_start_ = out_.size();
    out_ += "(?:";
    groups_.push_back(group);
  }

  void restart_tagged() {
    tagged_ = true;
    rest_ = alternative_;
    out_.clear();
    groups_.resize(1);
    current_ = {};
  }

  void close_group() {
    const Group group = groups_.back();
    groups_.pop_back();
    out_ += consume_bytes(rest_, 1);
    // A tag can be read only once, so a look-ahead may be optional but not repeated.
    const bool has_look_ahead = group.must_match || group.has_look_ahead;
    if (has_look_ahead &&
        rest_.substr(0, 1).find_first_of(group.must_match ? "*+{?" : "*+{") == 0) {
      refuse_look_around();
    }
    groups_.back().has_look_ahead |= has_look_ahead;
    if (!group.must_match) return set_last_atom(group.atom);
    SchemaPattern::Test test{Regex("^" + out_.substr(group.atom.start), pattern_),
                             *group.must_match};
    out_.resize(group.atom.start);
    if (!in_leading_look_ahead()) {
      out_ += format("{}m{}", any_tags, current_.inner_look_aheads.size());
    }
    (in_leading_look_ahead() ? current_.tests : current_.inner_look_aheads)
        .push_back(std::move(test));
    look_ahead_start_.reset();
    atom_.reset();
  }

  void set_last_atom(Atom atom) {
    atom_ = atom;
    groups_.back().atom.repeats = std::max(groups_.back().atom.repeats, atom.repeats);
  }

  void add_repeat(CountedRepeat repeat) {
    const std::string_view written = consume_bytes(rest_, repeat.bytes);
    const std::int64_t count = std::max<std::int64_t>(repeat.max.value_or(repeat.min), 1);
    const std::int64_t block = re2_max_repeats / atom_->repeats;
    if (count <= block) {
      out_ += written;
    } else if (repeats_one_class_throughout()) {
      current_.min_length = repeat.min;
      current_.max_length = repeat.max.value_or(current_.max_length);
      out_ += '*';
    } else {
      const std::string atom = out_.substr(atom_->start);
      repeated_bytes_ += std::min(count, max_repeated_bytes) * atom_->repeats * std::ssize(atom);
      if (repeated_bytes_ >= max_repeated_bytes) {
        fail(ErrorKind::bad_input, "the repeat {} is too long; bound the length with maxLength",
             quote(written));
      }
      out_.replace(atom_->start, atom.size(), repeat_in_blocks(atom, repeat, block));
      if (rest_.starts_with('?')) rest_.remove_prefix(1);  // a lazy repeat matches the same texts
    }
    set_last_atom({atom_->start, atom_->repeats * std::min(count, block)});
    atom_.reset();
  }

  // Detects a pattern such as ^.{1,2048}$, where the repeat only bounds the text's length.
  [[nodiscard]] bool repeats_one_class_throughout() const {
    return atom_->start == 1 && out_.starts_with("^[") && rest_ == "$" && groups_.size() == 1;
  }

  void end_alternative() {
    const SchemaPattern::Alternative unbounded;
    if (!tagged_ && current_.tests.empty() && current_.min_length == 0 &&
        current_.max_length == unbounded.max_length) {
      plain_ = plain_ ? std::move(*plain_) + "|" + out_ : out_;
    } else {
      current_.tests.push_back({Regex(out_, pattern_)});
      alternatives_.push_back(std::exchange(current_, {}));
      if (alternatives_.size() > max_look_aheads) {
        fail(ErrorKind::bad_input, "at most {} of a pattern's alternatives may have look-aheads",
             max_look_aheads);
      }
    }
    out_.clear();
    atom_.reset();
    tagged_ = false;
    alternative_ = rest_;
  }

  [[noreturn]] static void refuse_look_around() {
    fail(ErrorKind::bad_input,
         "bark checks no look-behind, and a look-ahead only in a pattern that starts with ^, where "
         "it is neither repeated nor nested, nor comes with \\b or another ^; combine patterns "
         "with allOf and not");
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::string_view alternative_;  // rest_ at the start of the current top-level alternative
  std::string out_;               // that alternative's translation so far
  bool tagged_ = false;
  std::optional<std::size_t> look_ahead_start_;  // where the open look-ahead starts in out_
  std::optional<Atom> atom_;
  std::vector<Group> groups_{Group{}};  // the whole pattern, then each open group
  SchemaPattern::Alternative current_;
  std::vector<SchemaPattern::Alternative> alternatives_;
  std::optional<std::string> plain_;  // the alternatives that need only RE2, joined again
  std::int64_t repeated_bytes_ = 0;
};

}  // namespace

std::vector<SchemaPattern::Alternative> translate_ecma_pattern(std::string_view pattern) {
  return PatternTranslator(pattern).run();
}

}  // namespace bark
