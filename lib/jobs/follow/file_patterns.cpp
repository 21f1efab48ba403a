#include "jobs/follow/file_patterns.hpp"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <boost/filesystem/operations.hpp>
#include <memory>
#include <span>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "fs/path.hpp"

namespace bark {
namespace {

std::string escape_glob(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::vector<std::string> expand_glob(const std::string& pattern, int flags) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe without GLOB_TILDE
  if (glob(pattern.c_str(), flags, nullptr, &found) == GLOB_NOSPACE) throw std::bad_alloc();
  const std::span paths(found.gl_pathv, found.gl_pathc);
  return {paths.begin(), paths.end()};
}

}  // namespace

FilePattern::FilePattern(const std::string& operand) : text_(absolute_path(operand)) {
  boost::system::error_code ignored;
  const boost::filesystem::file_status status = boost::filesystem::status(operand, ignored);
  if (operand == "-" || (exists(status) && !is_regular_file(status))) {
    fail(ErrorKind::usage, "{} is not a regular file, so it cannot be followed{}", quote(operand),
         is_directory(status) ? "; for the files in it, quote a glob such as 'DIR/*.log'" : "");
  }
  const std::string here = absolute_path(".") + '/';
  const std::size_t literal = exists(status)            ? text_.size()
                              : text_.starts_with(here) ? here.size()
                                                        : 0;
  glob_ = escape_glob(text_.substr(0, literal)) + text_.substr(literal);
}

bool FilePattern::matches(const std::string& path) const {
  return fnmatch(glob_.c_str(), path.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
}

std::vector<std::string> FilePattern::expand() const { return expand_glob(glob_, 0); }

std::vector<std::string> FilePattern::expand_compressed() const {
  std::vector<std::string> paths = expand_glob(glob_ + ".gz", 0);
  std::ranges::move(expand_glob(glob_ + ".zst", 0), std::back_inserter(paths));
  return paths;
}

std::vector<std::string> FilePattern::folders() const {
  return expand_glob(glob_.substr(0, std::max<std::size_t>(glob_.rfind('/'), 1)), GLOB_ONLYDIR);
}

std::string real_path_of_file(const std::string& path) {
  boost::system::error_code error;
  const boost::filesystem::path real = boost::filesystem::canonical(path, error);
  return !error && is_regular_file(real, error) ? real.native() : "";
}

}  // namespace bark
