#pragma once

#include <string>
#include <vector>

namespace bark {

// The name of a file to follow, or a glob.
class FilePattern {
 public:
  // Throws a usage error for stdin, and for a name that exists and is no regular file.
  explicit FilePattern(const std::string& operand);

  // It is absolute, as are all paths here.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool matches(const std::string& path) const;
  [[nodiscard]] std::vector<std::string> expand() const;
  // The compressed files that would match without their .gz or .zst.
  [[nodiscard]] std::vector<std::string> expand_compressed() const;
  // The existing folders in which a matching file could appear.
  [[nodiscard]] std::vector<std::string> folders() const;

 private:
  std::string text_;
  std::string glob_;  // with the working directory escaped, or all of a plain name
};

// Resolves all symbolic links. Returns "" unless the path leads to a regular file.
[[nodiscard]] std::string real_path_of_file(const std::string& path);

}  // namespace bark
