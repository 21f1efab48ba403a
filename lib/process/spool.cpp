#include "process/spool.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

std::string spool_folder() {
  const char* chosen = secure_getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

[[noreturn]] void fail_to_spool(int code) {
  fail_system(code, "cannot keep a command's output in {}", quote(spool_folder()));
}

}  // namespace

void Spool::append(std::string_view bytes) {
  memory_.append(bytes);
  if (memory_.size() > memory_bytes_) spill();
}

void Spool::spill() {
  if (!file_.is_open()) {
    std::string path = spool_folder() + "/bark-XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_.is_open()) fail_to_spool(errno);
    unlink(path.c_str());
  }
  if (!file_.write_at(file_bytes_, memory_.view())) fail_to_spool(errno);
  file_bytes_ += memory_.size();
  memory_.clear();
}

void Spool::read_file(std::size_t position, std::size_t size, Buffer& into) const {
  while (size > 0) {
    const ssize_t got = pread(file_.get(), into.room(size), size, static_cast<off_t>(position));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) fail_to_spool(got < 0 ? errno : EIO);
    into.grow(got);
    position += got;
    size -= got;
  }
}

Buffer Spool::take() {
  Spool taken = std::exchange(*this, {});
  if (taken.file_bytes_ == 0) return std::move(taken.memory_);
  Buffer all;
  static_cast<void>(all.room(taken.size()));
  taken.read_file(0, taken.file_bytes_, all);
  all.append(taken.memory_.view());
  return all;
}

void Spool::move_to(Output& out) {
  const Spool taken = std::exchange(*this, {});
  for (std::size_t position = 0; position < taken.file_bytes_; position += mib) {
    taken.read_file(position, std::min<std::size_t>(mib, taken.file_bytes_ - position),
                    out.buffer());
    out.flush();
  }
  out.write(taken.memory_.view());
  out.flush();
}

}  // namespace bark
