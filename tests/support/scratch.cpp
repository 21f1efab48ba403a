#include "support/scratch.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/filesystem/operations.hpp>

#include "base/error.hpp"
#include "base/random.hpp"

namespace bark {

const Context& real_context() {
  static SilentReporter reporter;
  static Cancellation never;
  static const Context context{reporter, never};
  return context;
}

ScratchFolder::ScratchFolder()
    : path_(real_path(boost::filesystem::temp_directory_path().native()) /
            ("bark-" + random_id())) {
  boost::filesystem::create_directory(path_.native());
}

ScratchFolder::~ScratchFolder() {
  boost::system::error_code ignored;
  boost::filesystem::remove_all(path_.native(), ignored);
}

Path test_file(std::string_view name) { return real_path(BARK_TESTS_DIR) / name; }

Path unpack_kafka_sample(const ScratchFolder& scratch) {
  const Path archive = test_file("data/kafka-sample.tar.gz");
  const std::array<const char*, 6> words{
      "tar", "-xzf", archive.c_str(), "-C", scratch.path().c_str(), nullptr};
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, "tar", nullptr, nullptr, const_cast<char**>(words.data()), environ) ==
      0) {
    waitpid(child, &status, 0);
  }
  if (status != 0) fail(ErrorKind::failure, "cannot unpack {}", archive);
  return scratch.path() / "kafka-sample";
}

}  // namespace bark
