#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/value.hpp"

namespace bark {

class JsonExtents;

// The members of an object, searchable by name. If a name is repeated, the last member wins.
class JsonObject {
 public:
  struct Member {
    std::string_view name;  // unescaped; valid while the JsonObject and its text are
    JsonValue quoted_name;
    JsonValue value;
  };

  // `extents`, if given, must index a value that contains the object.
  explicit JsonObject(JsonValue object, JsonExtents* extents = nullptr);
  JsonObject(JsonObject&&) = default;
  JsonObject& operator=(JsonObject&&) = default;

  // The order is unspecified.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  // Returns an index into members().
  [[nodiscard]] std::optional<std::size_t> index_of(std::string_view name) const;
  [[nodiscard]] std::optional<JsonValue> find(std::string_view name) const {
    const std::optional<std::size_t> index = index_of(name);
    return index ? std::optional(members_[*index].value) : std::nullopt;
  }

 private:
  void add(const Member& member);
  void sort();

  std::vector<Member> members_;
  std::forward_list<Buffer> unescaped_;
  bool sorted_ = false;
};

// Appends a canonical form, which is the same for two values exactly if they are equal. Numbers
// compare by value, strings after unescaping, and objects regardless of member order.
void append_canonical(JsonValue value, std::string& out);

}  // namespace bark
