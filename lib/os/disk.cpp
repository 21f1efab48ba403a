#include "os/disk.hpp"

#include <utility>

namespace bark {
namespace {

Disk* replacement_disk = nullptr;

}  // namespace

Disk& disk() { return replacement_disk != nullptr ? *replacement_disk : system_disk(); }

ScopedDisk::ScopedDisk(Disk& replacement)
    : previous_(std::exchange(replacement_disk, &replacement)) {}

ScopedDisk::~ScopedDisk() { replacement_disk = previous_; }

}  // namespace bark
