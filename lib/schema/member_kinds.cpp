#include <set>

#include "schema/program.hpp"
#include "schema/schema.hpp"

namespace bark {
namespace {

class KindFinder {
 public:
  explicit KindFinder(const SchemaProgram& program) : program_(program) {}

  // A subschema that is too deep, or that is being examined, counts as allowing every kind.
  unsigned kinds_of(SchemaNode node, int depth = 0) {
    constexpr int max_depth = 32;
    const auto [known, is_new] = kinds_.try_emplace(node, JsonKinds().bits);
    if (!is_new || depth > max_depth) return known->second;
    unsigned kinds = known->second;
    for (const SchemaRule& each : program_.nodes[node]) {
      if (!each.kind && !each.trigger) kinds &= kinds_passing(each.test, depth + 1);
    }
    return known->second = kinds;
  }

 private:
  unsigned kinds_passing(const rule::Test& test, int depth) {
    if (const auto* type = std::get_if<rule::Type>(&test)) {
      return type->kinds | (type->integers ? rule::bit_of(JsonKind::number) : 0);
    }
    if (const auto* choice = std::get_if<rule::Choice>(&test)) return choice->kinds;
    unsigned kinds = JsonKinds().bits;
    if (const auto* all = std::get_if<rule::All>(&test)) {
      for (const SchemaNode node : all->nodes) kinds &= kinds_of(node, depth);
    } else if (const auto* some = std::get_if<rule::Some>(&test);
               some != nullptr && some->count.min > 0) {
      kinds = 0;
      for (const SchemaNode node : some->nodes) kinds |= kinds_of(node, depth);
    }
    return kinds;
  }

  const SchemaProgram& program_;
  std::map<SchemaNode, unsigned> kinds_;
};

}  // namespace

std::map<std::string, JsonKinds> Schema::member_kinds() const {
  KindFinder finder(*program_);
  std::map<std::string, JsonKinds> members;
  std::set<SchemaNode> seen;
  for (std::vector<SchemaNode> open{0}; !open.empty();) {
    const SchemaNode node = open.back();
    open.pop_back();
    if (!seen.insert(node).second) continue;
    for (const SchemaRule& each : program_->nodes[node]) {
      if (const auto* all = std::get_if<rule::All>(&each.test); all != nullptr && !each.trigger) {
        open.insert(open.end(), all->nodes.begin(), all->nodes.end());
      }
      const auto* named = std::get_if<rule::Members>(&each.test);
      for (std::size_t index = 0; named != nullptr && index < named->named.size(); ++index) {
        members[std::string(named->names.members()[index].name)].bits &=
            finder.kinds_of(named->named[index]);
      }
    }
  }
  return members;
}

}  // namespace bark
