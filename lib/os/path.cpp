#include "os/path.hpp"

#include <boost/filesystem/operations.hpp>

namespace bark {
namespace {

boost::filesystem::path without_trailing_slash(const std::string& text) {
  const std::size_t last = text.find_last_not_of('/');
  return last == std::string::npos ? text : text.substr(0, last + 1);
}

}  // namespace

Path Path::operator/(std::string_view name) const {
  // By hand, since a walk over thousands of segments does this several times for each.
  std::string joined;
  joined.reserve(text_.size() + 1 + name.size());
  joined += text_;
  if (!text_.empty() && !text_.ends_with('/')) joined += '/';
  joined += name;
  return Path(std::move(joined));
}

Path Path::with_suffix(std::string_view suffix) const { return Path(text_ + std::string(suffix)); }

Path Path::parent() const {
  const boost::filesystem::path above = without_trailing_slash(text_).parent_path();
  if (!above.empty()) return Path(above.native());
  return Path(is_absolute() ? "/" : ".");
}

std::string Path::name() const { return without_trailing_slash(text_).filename().native(); }

bool Path::is_absolute() const { return boost::filesystem::path(text_).is_absolute(); }

Path Path::absolute() const {
  const Path normal(boost::filesystem::absolute(text_).lexically_normal().native());
  return normal.name() == "." ? normal.parent() : normal;
}

}  // namespace bark
