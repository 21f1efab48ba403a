#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace bark {

// A file's name. Boost.Filesystem does the work, but stays out of this header: nearly every file
// includes it, and Boost's would double the time of a build.
class Path {
 public:
  Path() = default;
  explicit Path(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] const std::string& native() const { return text_; }
  [[nodiscard]] const char* c_str() const { return text_.c_str(); }
  [[nodiscard]] bool empty() const { return text_.empty(); }

  [[nodiscard]] Path operator/(std::string_view name) const;
  [[nodiscard]] Path with_suffix(std::string_view suffix) const;
  // "." for a bare name.
  [[nodiscard]] Path parent() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_absolute() const;
  // From the root, with no ".", ".." or trailing slash. Links are not followed.
  [[nodiscard]] Path absolute() const;

  friend bool operator==(const Path&, const Path&) = default;

 private:
  std::string text_;
};

}  // namespace bark
