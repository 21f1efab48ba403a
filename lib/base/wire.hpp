#pragma once

#include <boost/endian/conversion.hpp>
#include <concepts>
#include <string>
#include <string_view>

#include "base/ids.hpp"

// Reads and writes the big-endian fields of Kafka's files and of Bark's metadata.
namespace bark {

template <std::integral Integer>
Integer load_big(const char* at) {
  return boost::endian::endian_load<Integer, sizeof(Integer), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(at));
}

template <std::integral Integer>
void store_big(char* at, Integer number) {
  boost::endian::endian_store<Integer, sizeof(Integer), boost::endian::order::big>(
      reinterpret_cast<unsigned char*>(at), number);
}

// WireWriter and WireReader are both called as `wire(a, b, c)`, so that one template can list a
// structure's fields for both. A string is a 32-bit length followed by its bytes.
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

// Reading past the end yields zeros and empty strings, and makes ok() false.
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
