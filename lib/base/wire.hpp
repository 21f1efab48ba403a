#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/ids.hpp"

// Big-endian fields, as in Kafka's files and in our metadata.
namespace bark {

template <std::integral Integer>
Integer load_big(const char* at) {
  std::make_unsigned_t<Integer> bits = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(Integer); ++i) {
    bits = static_cast<decltype(bits)>(bits << 8U | static_cast<std::uint8_t>(at[i]));
  }
  return static_cast<Integer>(bits);
}

template <std::integral Integer>
void store_big(char* at, Integer number) {
  const auto bits = static_cast<std::make_unsigned_t<Integer>>(number);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(Integer); ++i) {
    at[i] = static_cast<char>(bits >> (8 * (sizeof(Integer) - 1 - i)));
  }
}

// A writer and a reader are called alike, `wire(a, b, c)`, so that one template can list a
// structure's fields for both. A string is a 32-bit length and its bytes.
class WireWriter {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  template <std::integral Integer>
  void put(Integer number) {
    bytes_.resize(bytes_.size() + sizeof number);
    store_big(bytes_.data() + bytes_.size() - sizeof number, number);
  }
  void put(bool flag) { bytes_ += flag ? '\1' : '\0'; }
  template <class Axis>
  void put(Point<Axis> point) {
    put(point.value);
  }
  void put(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
  }

  std::string bytes_;
};

// Past the end of its bytes it gives zeros and empty strings, and ok() turns false.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }
  std::string_view take(std::size_t size) {
    ok_ = ok_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, ok_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  template <std::integral Integer>
  void get(Integer& number) {
    const std::string_view bytes = take(sizeof number);
    number = ok_ ? load_big<Integer>(bytes.data()) : Integer{};
  }
  void get(bool& flag) { flag = take(1) == "\1"; }
  template <class Axis>
  void get(Point<Axis>& point) {
    get(point.value);
  }
  void get(std::string& text) {
    std::uint32_t size = 0;
    get(size);
    text = take(size);
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace bark
