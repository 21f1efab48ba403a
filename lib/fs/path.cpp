#include "fs/path.hpp"

#include <boost/filesystem/operations.hpp>
#include <stdexcept>

#include "fs/context.hpp"

namespace bark {
namespace {

boost::filesystem::path without_trailing_slash(const std::string& text) {
  const std::size_t last = text.find_last_not_of('/');
  return last == std::string::npos ? text : text.substr(0, last + 1);
}

}  // namespace

const Context& Path::context() const {
  if (context_ == nullptr) throw std::logic_error("an empty path was used");
  return *context_;
}

Disk& Path::disk() const { return *context().disk; }

Path Path::operator/(std::string_view name) const {
  // Boost's operator/ is too slow here: a walk over thousands of segments joins several paths each.
  std::string joined;
  joined.reserve(text_.size() + 1 + name.size());
  joined += text_;
  if (!text_.empty() && !text_.ends_with('/')) joined += '/';
  joined += name;
  return with_text(std::move(joined));
}

Path Path::with_suffix(std::string_view suffix) const {
  return with_text(text_ + std::string(suffix));
}

Path Path::parent() const {
  const boost::filesystem::path above = without_trailing_slash(text_).parent_path();
  if (!above.empty()) return with_text(above.native());
  return with_text(is_absolute() ? "/" : ".");
}

std::string Path::name() const { return without_trailing_slash(text_).filename().native(); }

bool Path::is_absolute() const { return boost::filesystem::path(text_).is_absolute(); }

Path Path::absolute() const { return with_text(absolute_path(text_)); }

std::string absolute_path(const std::string& text) {
  const boost::filesystem::path normal =
      without_trailing_slash(boost::filesystem::absolute(text).lexically_normal().native());
  return (normal.filename() == "." ? normal.parent_path() : normal).native();
}

}  // namespace bark
