#include "screen.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <pty.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/format.hpp"

namespace bark {

Screen::Screen(Kind kind) {
  setenv("TERM", "xterm", 1);  // NOLINT(concurrency-mt-unsafe): the test has one thread
  unsetenv("NO_COLOR");        // NOLINT(concurrency-mt-unsafe): the test has one thread
  if (kind == Kind::file) {
    writer_ = memfd_create("screen", 0);
    reader_ = open(format("/proc/self/fd/{}", writer_).c_str(), O_RDONLY);
  } else {
    termios raw{};
    cfmakeraw(&raw);
    const winsize size{.ws_row = 24, .ws_col = 50};
    openpty(&reader_, &writer_, nullptr, &raw, &size);
  }
  REQUIRE(reader_ >= 0);
}

Screen::~Screen() {
  close(reader_);
  close(writer_);
}

std::string Screen::take() const {
  // A terminal delivers bytes asynchronously, so read up to a marker that follows them.
  REQUIRE(write(writer_, "\4", 1) == 1);
  std::string text;
  std::array<char, 4096> piece{};
  while (!text.ends_with('\4')) {
    const ssize_t size = read(reader_, piece.data(), piece.size());
    REQUIRE(size > 0);
    text.append(piece.data(), size);
  }
  text.pop_back();
  return text;
}

void Screen::type(std::string_view keys) const {
  REQUIRE(write(reader_, keys.data(), keys.size()) == std::ssize(keys));
}

}  // namespace bark
