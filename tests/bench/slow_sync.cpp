// Preloaded by the benchmark: every sync takes 5 ms longer, as on a slower disk.

#include <sys/syscall.h>
#include <unistd.h>

extern "C" int fdatasync(int descriptor) {
  usleep(5000);
  return static_cast<int>(syscall(SYS_fdatasync, descriptor));
}
