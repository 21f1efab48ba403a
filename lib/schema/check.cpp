#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "json/extents.hpp"
#include "schema/program.hpp"

namespace bark {
namespace {

// Room for the deepest value under a schema that takes four steps for each level.
constexpr int max_check_depth = 4 * max_json_depth + 16;

// Work is counted in units of about the time that it takes to scan one byte.
constexpr std::int64_t work_per_step = 16;
constexpr std::int64_t work_allowed = 256 * mib;
constexpr std::int64_t work_worth_remembering = 4096;
constexpr std::size_t most_verdicts = mib;

// A smaller value costs less than work_allowed even if each level of it is scanned anew.
constexpr std::int64_t bytes_worth_indexing = work_allowed / max_json_depth;
// The members of an object, and of those around it, are held while it is checked.
constexpr std::int64_t most_nested_members = 2'000'000;

// A large value gets less for each byte, so that it too is refused within seconds.
std::int64_t work_allowed_for(std::int64_t bytes) {
  return std::min(work_allowed + 256 * bytes, std::max(3 * gib, 48 * bytes));
}

// A value under test. All the rules that look at an object share one reading of its members.
class Instance {
 public:
  explicit Instance(JsonValue value) : value_(value), kind_(value.kind()) {}

  [[nodiscard]] JsonValue value() const { return value_; }
  [[nodiscard]] JsonKind kind() const { return kind_; }
  [[nodiscard]] std::int64_t bytes() const { return std::ssize(value_.text()); }
  [[nodiscard]] std::optional<JsonObject>& object() { return object_; }

 private:
  JsonValue value_;
  JsonKind kind_;
  std::optional<JsonObject> object_;
};

// One record against one schema. Whatever returns false has left the reason in breach_.
class SchemaCheck {
 public:
  SchemaCheck(const SchemaProgram& program, JsonValue record)
      : program_(program), work_limit_(work_allowed_for(std::ssize(record.text()))) {
    if (std::ssize(record.text()) < bytes_worth_indexing) return;
    extents_ = JsonExtents(record);
    if (extents_.most_nested_members() > most_nested_members) {
      fail(ErrorKind::bad_input,
           "the value has an object of more than {} members, counting those of the objects around "
           "it",
           most_nested_members);
    }
  }

  [[nodiscard]] const SchemaBreach& breach() const { return breach_; }

  bool meets(SchemaNode node, JsonValue value) {
    Instance instance(value);
    return meets(node, instance);
  }

 private:
  // References can lead to one subschema and one value in exponentially many ways, so a verdict
  // that was costly is kept.
  bool meets(SchemaNode node, Instance& instance) {
    spend(work_per_step);
    const Question question{node, instance.value().text().data()};
    if (const auto known = verdicts_.find(question); known != verdicts_.end()) {
      if (known->second) breach_ = *known->second;
      return !known->second;
    }
    if (++depth_ > max_check_depth) give_up("nests too deeply");
    const std::int64_t work_before = work_;
    bool met = true;
    for (const SchemaRule& one : program_.nodes[node]) {
      met = obeys(one, instance);
      if (!met) break;
    }
    --depth_;
    if (work_ - work_before > work_worth_remembering) remember(question, met);
    return met;
  }

  bool obeys(const SchemaRule& one, Instance& instance) {
    if (one.kind && one.kind != instance.kind()) return true;
    spend(work_per_step);
    if (one.trigger && !object_of(instance).index_of(*one.trigger)) return true;
    return std::visit([&](const auto& test) { return apply(test, one.source, instance); },
                      one.test);
  }

  // A rule that judges the value itself is the reason for its own failure.
  template <class Test>
  bool apply(const Test& test, JsonValue source, Instance& instance) {
    if (holds(test, instance)) return true;
    breach_ = {source, instance.value(), std::nullopt};
    return false;
  }

  bool holds(const rule::Type& type, Instance& instance) {
    if ((type.kinds & rule::bit_of(instance.kind())) != 0) return true;
    return type.integers && instance.kind() == JsonKind::number && number(instance).is_integer();
  }

  bool holds(const rule::Choice& choice, Instance& instance) {
    if (instance.kind() == JsonKind::string) {
      return std::binary_search(choice.strings.begin(), choice.strings.end(), string(instance));
    }
    return (choice.kinds & rule::bit_of(instance.kind())) != 0 &&
           std::ranges::binary_search(choice.others, canonical(instance.value()));
  }

  bool holds(const rule::Bound& bound, Instance& instance) {
    const std::strong_ordering order = number(instance) <=> bound.limit;
    return std::is_eq(order) ? !bound.is_exclusive : std::is_lt(order) == bound.is_upper;
  }

  bool holds(const rule::Multiple& multiple, Instance& instance) {
    return number(instance).is_multiple_of(multiple.divisor);
  }

  bool holds(const rule::Size& size, Instance& instance) {
    std::int64_t count = 0;
    if (instance.kind() == JsonKind::object) {
      count = std::ssize(object_of(instance).members());
    } else if (instance.kind() == JsonKind::array) {
      all_elements(instance, [&](JsonValue /*element*/) { return ++count > 0; });
    } else {
      count = count_code_points(string(instance));
    }
    return size.count.allows(count);
  }

  bool holds(const rule::Matches& matches, Instance& instance) {
    return search(matches.pattern, string(instance));
  }

  // Keeps eight bytes for each element: a hash above its position.
  bool holds(const rule::Unique& /*unique*/, Instance& instance) {
    const std::string_view array = instance.value().text();
    std::vector<std::uint64_t> entries;
    std::size_t next_search = mib;
    const bool none_so_far = all_elements(instance, [&](JsonValue element) {
      const std::uint64_t hash = std::hash<std::string_view>()(canonical(element));
      entries.push_back(hash << 32U |
                        static_cast<std::uint64_t>(element.text().data() - array.data()));
      if (entries.size() < next_search) return true;
      next_search *= 4;  // a long array of short elements has a repeat early on
      return !has_repeat(entries, array);
    });
    return none_so_far && !has_repeat(entries, array);
  }

  bool has_repeat(std::vector<std::uint64_t>& entries, std::string_view array) {
    std::sort(entries.begin(), entries.end());
    const auto same_hash = [](std::uint64_t a, std::uint64_t b) { return a >> 32U == b >> 32U; };
    auto entry = std::adjacent_find(entries.begin(), entries.end(), same_hash);
    for (; entry != entries.end(); entry = std::adjacent_find(entry, entries.end(), same_hash)) {
      std::set<std::string> seen;
      for (const std::uint64_t first = *entry; entry != entries.end() && same_hash(first, *entry);
           ++entry) {
        const JsonParse element =
            parse_json_prefix(array.substr(static_cast<std::uint32_t>(*entry)));
        if (!seen.insert(canonical(*element.value)).second) return true;
      }
    }
    return false;
  }

  bool holds(const rule::Contains& contains, Instance& instance) {
    std::int64_t count = 0;
    all_elements(instance, [&](JsonValue element) {
      count += meets(contains.node, element) ? 1 : 0;
      return true;
    });
    return contains.count.allows(count);
  }

  bool holds(const rule::Some& some, Instance& instance) {
    const bool has_most = some.count.most < std::ssize(some.nodes);
    std::int64_t count = 0;
    for (const SchemaNode node : some.nodes) {
      count += meets(node, instance) ? 1 : 0;
      if (has_most ? count > some.count.most : count >= some.count.least) break;
    }
    return some.count.allows(count);
  }

  bool apply(const rule::Required& required, JsonValue source, Instance& instance) {
    spend(work_per_step * std::ssize(required.names));
    const JsonObject& object = object_of(instance);
    const auto missing = std::ranges::find_if(
        required.names, [&](const std::string& name) { return !object.index_of(name); });
    if (missing == required.names.end()) return true;
    breach_ = {source, instance.value(), *missing};
    return false;
  }

  bool apply(const rule::Names& names, JsonValue source, Instance& instance) {
    for (const JsonObject::Member& member : object_of(instance).members()) {
      if (meets(names.node, member.quoted_name)) continue;
      breach_ = {source, member.value, std::nullopt};
      return false;
    }
    return true;
  }

  bool apply(const rule::Members& members, JsonValue /*source*/, Instance& instance) {
    for (const JsonObject::Member& member : object_of(instance).members()) {
      spend(work_per_step);
      const std::optional<std::size_t> index = members.names.index_of(member.name);
      if (index && !meets(members.named[*index], member.value)) return false;
      bool covered = index.has_value();
      for (const auto& [pattern, node] : members.patterns) {
        if (!search(pattern, member.name)) continue;
        if (!meets(node, member.value)) return false;
        covered = true;
      }
      if (!covered && members.others && !meets(*members.others, member.value)) return false;
    }
    return true;
  }

  bool apply(const rule::Items& items, JsonValue /*source*/, Instance& instance) {
    std::size_t index = 0;
    bool met = true;
    all_elements(instance, [&](JsonValue element) {
      const std::optional<SchemaNode> node =
          index < items.first.size() ? items.first[index++] : items.rest;
      if (node) met = meets(*node, element);
      return node && met;
    });
    return met;
  }

  bool apply(const rule::All& all, JsonValue /*source*/, Instance& instance) {
    auto node = all.nodes.begin();
    while (node != all.nodes.end() && meets(*node, instance)) ++node;
    return node == all.nodes.end();
  }

  bool apply(const rule::Condition& condition, JsonValue /*source*/, Instance& instance) {
    const std::optional<SchemaNode> branch =
        meets(condition.test, instance) ? condition.then : condition.otherwise;
    return !branch || meets(*branch, instance);
  }

  Decimal number(const Instance& instance) {
    spend(instance.bytes());
    return Decimal(instance.value().text());
  }

  // It lasts until the next call.
  std::string_view string(const Instance& instance) {
    spend(instance.bytes());
    return instance.value().string(scratch_);
  }

  const JsonObject& object_of(Instance& instance) {
    std::optional<JsonObject>& object = instance.object();
    if (object) return *object;
    const std::int64_t skipped_before = extents_.bytes_skipped();
    object.emplace(instance.value(), &extents_);
    spend(instance.bytes() - (extents_.bytes_skipped() - skipped_before));
    return *object;
  }

  // Whether `test` holds for each element. It stops at the first for which it does not.
  template <class Test>
  bool all_elements(const Instance& instance, Test test) {
    JsonScanner scanner(instance.value().text());
    const char* scanned = scanner.start();
    const auto step = [&](const char* from) -> const char* {
      const std::int64_t skipped_before = extents_.bytes_skipped();
      const char* const end = extents_.skip(scanner, from);
      spend(end - std::exchange(scanned, end) - (extents_.bytes_skipped() - skipped_before));
      return test(json_between(from, end)) ? end : nullptr;
    };
    return scanner.array(scanner.start(), 0, step) != nullptr;
  }

  // It lasts until the next call.
  const std::string& canonical(JsonValue value) {
    spend(work_per_step * std::ssize(value.text()));
    canonical_.clear();
    append_canonical(value, canonical_);
    return canonical_;
  }

  bool search(const SchemaPattern& pattern, std::string_view text) {
    spend(4 * (work_per_step + std::ssize(text)) * pattern.searches(std::ssize(text)));
    return pattern.occurs_in(text);
  }

  void spend(std::int64_t work) {
    work_ += work;
    if (work_ > work_limit_) give_up("takes too many steps");
  }

  [[noreturn, gnu::noinline]] static void give_up(std::string_view reason) {
    fail(ErrorKind::bad_input, "checking the value against the schema {}; simplify one of them",
         reason);
  }

  using Question = std::pair<SchemaNode, const char*>;

  [[gnu::noinline]] void remember(Question question, bool met) {
    if (verdicts_.size() == most_verdicts) return;
    verdicts_[question] = met ? std::nullopt : std::optional(breach_);
  }

  const SchemaProgram& program_;
  std::int64_t work_limit_;
  std::int64_t work_ = 0;
  int depth_ = 0;
  SchemaBreach breach_;
  Buffer scratch_;
  std::string canonical_;
  JsonExtents extents_;
  std::map<Question, std::optional<SchemaBreach>> verdicts_;
};

}  // namespace

std::optional<SchemaBreach> find_breach(const SchemaProgram& program, JsonValue record) {
  SchemaCheck check(program, record);
  if (check.meets(0, record)) return std::nullopt;
  return check.breach();
}

}  // namespace bark
