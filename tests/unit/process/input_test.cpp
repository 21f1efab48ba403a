#include "process/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "fs/file.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace bark {
namespace {

TEST_CASE("a regular file as input has a size, and never makes its reader wait") {
  const ScratchFolder scratch;
  File(scratch.path() / "in", Access::create).write_at({}, "abc");
  Input input((scratch.path() / "in").native());
  std::array<char, 8> bytes{};
  CHECK(input.size() == 3);
  CHECK(input.read(bytes) == 3);
  CHECK(input.wait({}));
  CHECK(input.read(bytes) == 0);
}

TEST_CASE("a FIFO has not ended before its writer has come and gone") {
  const ScratchFolder scratch;
  const std::string path = (scratch.path() / "fifo").native();
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  Input::check(path);
  Input input(path);
  CHECK(!input.wait({}));
  const int writer = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  REQUIRE(write(writer, "ab", 2) == 2);
  std::array<char, 8> bytes{};
  CHECK(input.wait({}));
  CHECK(input.read(bytes) == 2);
  CHECK(!input.wait({}));
  close(writer);
  CHECK(input.wait({}));
  CHECK(input.read(bytes) == 0);
}

TEST_CASE("a missing file and a directory are refused as input") {
  const ScratchFolder scratch;
  check_fails(ErrorKind::failure, "none': No such file",
              [&] { Input::check((scratch.path() / "none").native()); });
  check_fails(ErrorKind::failure, "Is a directory", [&] { Input::check(scratch.path().native()); });
}

}  // namespace
}  // namespace bark
