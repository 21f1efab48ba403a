#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "json/schema_program.hpp"

namespace bark {
namespace {

// Room for the deepest value under a schema that takes four steps for each level.
constexpr int max_check_depth = 4 * max_json_depth + 16;

// Work is counted in units of about the time that it takes to scan one byte.
constexpr std::int64_t work_per_step = 16;
constexpr std::int64_t work_allowed = 256 * mib;
constexpr std::int64_t work_allowed_per_byte = 256;
constexpr std::int64_t work_worth_remembering = 4096;

// A value under test. All the rules that look at an object share one reading of its members.
class Instance {
 public:
  explicit Instance(JsonValue value) : value_(value), kind_(value.kind()) {}

  [[nodiscard]] JsonValue value() const { return value_; }
  [[nodiscard]] JsonKind kind() const { return kind_; }
  [[nodiscard]] std::int64_t bytes() const { return std::ssize(value_.text()); }
  [[nodiscard]] const JsonObject& object() {
    if (!object_) object_.emplace(value_);
    return *object_;
  }

 private:
  JsonValue value_;
  JsonKind kind_;
  std::optional<JsonObject> object_;
};

// One record against one schema. Whatever returns false has left the reason in breach_.
class SchemaCheck {
 public:
  SchemaCheck(const SchemaProgram& program, JsonValue record)
      : program_(program),
        work_limit_(work_allowed + work_allowed_per_byte * std::ssize(record.text())) {}

  [[nodiscard]] const SchemaBreach& breach() const { return breach_; }

  bool meets(SchemaNode node, JsonValue value) {
    Instance instance(value);
    if (instance.kind() == JsonKind::object) spend(instance.bytes());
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
    if (one.trigger && !instance.object().index_of(*one.trigger)) return true;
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
      count = std::ssize(instance.object().members());
    } else if (instance.kind() == JsonKind::array) {
      for (JsonChildren child = elements(instance); child != nullptr; ++child) ++count;
    } else {
      count = std::ranges::count_if(string(instance), [](char byte) {
        return (static_cast<std::uint8_t>(byte) & 0xc0U) != 0x80;
      });
    }
    return size.count.allows(count);
  }

  bool holds(const rule::Matches& pattern, Instance& instance) {
    return search(pattern.regex, string(instance));
  }

  bool holds(const rule::Unique& /*unique*/, Instance& instance) {
    std::vector<std::string> seen;
    for (const JsonChild& element : elements(instance)) seen.push_back(canonical(element.value));
    std::ranges::sort(seen);
    return std::ranges::adjacent_find(seen) == seen.end();
  }

  bool holds(const rule::Contains& contains, Instance& instance) {
    std::int64_t count = 0;
    for (const JsonChild& element : elements(instance)) {
      count += meets(contains.node, element.value) ? 1 : 0;
    }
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
    const JsonObject& object = instance.object();
    const auto missing = std::ranges::find_if(
        required.names, [&](const std::string& name) { return !object.index_of(name); });
    if (missing == required.names.end()) return true;
    breach_ = {source, instance.value(), *missing};
    return false;
  }

  bool apply(const rule::Names& names, JsonValue source, Instance& instance) {
    for (const JsonObject::Member& member : instance.object().members()) {
      if (meets(names.node, member.quoted_name)) continue;
      breach_ = {source, member.value, std::nullopt};
      return false;
    }
    return true;
  }

  bool apply(const rule::Members& members, JsonValue /*source*/, Instance& instance) {
    for (const JsonObject::Member& member : instance.object().members()) {
      spend(work_per_step);
      const std::optional<std::size_t> index = members.names.index_of(member.name);
      if (index && !meets(members.named[*index], member.value)) return false;
      bool covered = index.has_value();
      for (const auto& [regex, node] : members.patterns) {
        if (!search(regex, member.name)) continue;
        if (!meets(node, member.value)) return false;
        covered = true;
      }
      if (!covered && members.others && !meets(*members.others, member.value)) return false;
    }
    return true;
  }

  bool apply(const rule::Items& items, JsonValue /*source*/, Instance& instance) {
    std::size_t index = 0;
    for (const JsonChild& element : elements(instance)) {
      const std::optional<SchemaNode> node =
          index < items.first.size() ? items.first[index++] : items.rest;
      if (!node) break;
      if (!meets(*node, element.value)) return false;
    }
    return true;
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

  JsonChildren elements(const Instance& instance) {
    spend(instance.bytes());
    return JsonChildren(instance.value());
  }

  std::string canonical(JsonValue value) {
    spend(work_per_step * std::ssize(value.text()));
    std::string bytes;
    append_canonical(value, bytes);
    return bytes;
  }

  bool search(const Regex& regex, std::string_view text) {
    spend(4 * (work_per_step + std::ssize(text)));
    return regex.occurs_in(text);
  }

  void spend(std::int64_t work) {
    work_ += work;
    if (work_ > work_limit_) give_up("takes too many steps");
  }

  [[noreturn, gnu::noinline]] static void give_up(std::string_view reason) {
    fail(Fault::bad_input, "checking the value against the schema {}; simplify one of them",
         reason);
  }

  using Question = std::pair<SchemaNode, const char*>;

  [[gnu::noinline]] void remember(Question question, bool met) {
    verdicts_[question] = met ? std::nullopt : std::optional(breach_);
  }

  const SchemaProgram& program_;
  std::int64_t work_limit_;
  std::int64_t work_ = 0;
  int depth_ = 0;
  SchemaBreach breach_;
  Buffer scratch_;
  std::map<Question, std::optional<SchemaBreach>> verdicts_;
};

}  // namespace

std::optional<SchemaBreach> find_breach(const SchemaProgram& program, JsonValue record) {
  SchemaCheck check(program, record);
  if (check.meets(0, record)) return std::nullopt;
  return check.breach();
}

}  // namespace bark
