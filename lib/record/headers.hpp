#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

// Bytes, or Kafka's null, which is not the same as empty.
using NullableBytes = std::optional<std::string_view>;

struct Header {
  std::string_view name;
  NullableBytes value;
};

// A view of a record's headers, as Kafka encodes them. Order and repeated names are kept.
class Headers {
 public:
  class Iterator {
   public:
    explicit Iterator(std::string_view encoded);
    const Header& operator*() const { return header_; }
    Iterator& operator++();
    bool operator==(std::nullptr_t) const { return ended_; }

   private:
    std::string_view rest_;
    Header header_;
    bool ended_ = false;
  };

  Headers() = default;
  // `encoded` must be well formed: a count, followed by that many headers.
  explicit Headers(std::string_view encoded) : encoded_(encoded) {}

  [[nodiscard]] static bool well_formed(std::string_view encoded);

  [[nodiscard]] bool empty() const { return encoded_.empty(); }
  // The view is empty if there are no headers.
  [[nodiscard]] std::string_view encoded() const { return encoded_; }
  [[nodiscard]] Iterator begin() const { return Iterator(encoded_); }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }

 private:
  std::string_view encoded_;
};

class HeadersBuilder {
 public:
  void add(std::string_view name, NullableBytes value);
  void add(Headers headers);
  void clear();
  // The result is valid until the builder is next used.
  [[nodiscard]] Headers headers();

 private:
  Buffer bytes_;  // room for the count, then the headers
  std::int64_t count_ = 0;
};

}  // namespace bark
