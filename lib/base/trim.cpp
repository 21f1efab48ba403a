#include "base/trim.hpp"

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

namespace bark {

std::string_view trimmed(std::string_view text, std::string_view unwanted) {
  return boost::trim_copy_if(
      text, [&](char byte) { return unwanted.find(byte) != std::string_view::npos; });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  boost::split(parts, text, [&](char byte) { return byte == separator; });
  return parts;
}

}  // namespace bark
