#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace bark {

class Disk;
struct Context;

// A file's name, and the Context in which it is opened. Paths that are derived from it share that
// context. Boost.Filesystem does the work, but stays out of this header: nearly every file
// includes it, and Boost's would double the time of a build.
class Path {
 public:
  Path() = default;
  Path(const Context& context, std::string text) : context_(&context), text_(std::move(text)) {}

  // These throw for a default-constructed path, which has no context.
  [[nodiscard]] const Context& context() const;
  [[nodiscard]] Disk& disk() const;

  [[nodiscard]] const std::string& native() const { return text_; }
  [[nodiscard]] const char* c_str() const { return text_.c_str(); }
  [[nodiscard]] bool empty() const { return text_.empty(); }

  [[nodiscard]] Path operator/(std::string_view name) const;
  [[nodiscard]] Path with_suffix(std::string_view suffix) const;
  // Returns "." for a bare name.
  [[nodiscard]] Path parent() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_absolute() const;
  // The absolute form, with no ".", ".." or trailing slash. Links are not followed.
  [[nodiscard]] Path absolute() const;

  friend bool operator==(const Path& a, const Path& b) { return a.text_ == b.text_; }

 private:
  [[nodiscard]] Path with_text(std::string text) const { return {context(), std::move(text)}; }

  const Context* context_ = nullptr;
  std::string text_;
};

// As Path::absolute().
[[nodiscard]] std::string absolute_path(const std::string& text);

}  // namespace bark
