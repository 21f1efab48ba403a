#pragma once

#include <string>
#include <string_view>

namespace bark {

// A descriptor whose output a test can read back: a file, or a pseudo-terminal of 50 columns.
// The terminal holds only a few KiB between calls of take().
class Screen {
 public:
  enum class Kind { file, terminal };

  explicit Screen(Kind kind);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  [[nodiscard]] int descriptor() const { return writer_; }
  // Returns what was written since the last call.
  [[nodiscard]] std::string take() const;
  // Sends input as if it were typed on the terminal.
  void type(std::string_view keys) const;

 private:
  int reader_ = -1;
  int writer_ = -1;
};

}  // namespace bark
