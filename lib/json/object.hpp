#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/value.hpp"

namespace bark {

class JsonExtents;

// The members of an object, by name. Of members with the same name, only the last is here.
class JsonObject {
 public:
  struct Member {
    std::string_view name;  // unescaped; it lasts as long as this and the object's text do
    JsonValue quoted_name;
    JsonValue value;
  };

  // `extents`, if given, are those of a value that the object is a part of.
  explicit JsonObject(JsonValue object, JsonExtents* extents = nullptr);
  JsonObject(JsonObject&&) = default;
  JsonObject& operator=(JsonObject&&) = default;

  // In no promised order.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  // A place in members().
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

// Appends bytes that are the same for two values exactly if the values are equal: numbers by their
// worth, strings by their characters, and objects in any order. A large object is its SHA-256.
void append_canonical(JsonValue value, std::string& out);

}  // namespace bark
