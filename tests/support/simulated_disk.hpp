#pragma once

#include <cerrno>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "fs/context.hpp"
#include "support/disk_image.hpp"

namespace bark {

// The faults that can be injected. Each kind counts only the calls that it can affect.
enum class Fault {
  fail_once,       // the call gives EIO; a sync also leaves its pages clean and unwritten
  fail_from_then,  // it and all later calls give EIO; pages stay dirty
  short_write,     // half of a write is done, and the next write gives EIO
  disk_full,       // from then on there are a few bytes of room, and whatever is freed
  kill,            // the process dies, perhaps in mid-write; the cache stays
  power_cut,       // the machine dies
  pause,           // another actor runs before the call
  pause_in_write,  // another actor runs when half of a write is done
};

struct Plan {
  Fault fault = Fault::fail_once;
  std::int64_t call = 0;            // counted from 0
  Loss loss = Loss::scrambled;      // of a power cut
  std::function<void()> meanwhile;  // runs during a pause, with no faults; it must not throw
};

// Its disk is the newest SimulatedDisk that is alive. It drops warnings, and waits for no lock.
[[nodiscard]] Context& simulated_context();
[[nodiscard]] inline Path simulated_path(std::string text) {
  return simulated_context().path(std::move(text));
}

// A disk in memory, which serves simulated_context() for as long as it lives. It starts with only
// "/". Each handle has locks of its own, as if a process of its own had opened it. Thread-safe.
class SimulatedDisk final : public Disk {
 public:
  explicit SimulatedDisk(std::uint64_t seed = 1) : random_(seed) {}
  ~SimulatedDisk() override { simulated_context().disk = previous_; }

  // The code that runs until disarm() is the victim. If it is killed, the handles that it opened
  // vanish with their locks, and each of its later calls fails and has no effect.
  void arm(Plan plan);
  // Stops injecting. Returns the call at which the fault was injected, such as "sync /a", or
  // nullopt if the victim made too few calls.
  std::optional<std::string> disarm();
  // Whether the victim was killed. A test must ignore whatever the victim reports after that.
  [[nodiscard]] bool victim_is_dead() const;

  // Ends all handles, loses what was not synced, and changes the boot id.
  void cut_power(Loss loss);
  void sync_everything();
  // nullopt means no limit. A new name takes one byte.
  void set_free_space(std::optional<std::int64_t> bytes);
  void set_network_filesystem(std::string name);

  int open(const Path& path, int flags, unsigned mode) override;
  void close(int handle) override;
  std::int64_t read(int handle, std::span<char> into, std::int64_t position) override;
  std::int64_t write(int handle, std::string_view bytes, std::int64_t position) override;
  int truncate(int handle, std::int64_t size) override;
  int allocate(int handle, std::int64_t position, std::int64_t size) override;
  int sync(int handle) override;
  void start_writeback(int /*handle*/, std::int64_t /*position*/, std::int64_t /*size*/) override {}
  int status(int handle, FileStatus& status) override;
  // The simulated disk has one user, and neither ACLs nor links.
  int set_owner(int /*handle*/, unsigned /*owner*/, unsigned /*group*/) override { return -EPERM; }
  int set_acl(int /*handle*/, AclKind /*kind*/, std::string_view /*acl*/) override {
    return -ENOTSUP;
  }
  int read_acl(const Path& /*path*/, AclKind /*kind*/, std::string& /*acl*/) override { return 0; }
  int read_link(const Path& /*path*/, std::string& /*target*/) override { return -EINVAL; }
  int set_mode(int handle, unsigned mode) override;
  int set_modified(int handle, Timestamp time) override;
  int lock(int handle, LockAction action, Duration timeout) override;
  int lock_byte(int handle, std::int64_t byte, LockAction action, Duration timeout) override;
  int byte_is_locked(int handle, std::int64_t byte) override;
  int status(const Path& path, FileStatus& status) override;
  int rename(const Path& from, const Path& to) override;
  int remove(const Path& path) override;
  int make_folder(const Path& path, unsigned mode) override;
  int list(const Path& folder, std::vector<std::string>& names) override;
  std::optional<SharedFilesystem> shared_filesystem(const Path& path) override;
  std::string boot_id() override;

 private:
  using Guard = std::unique_lock<std::mutex>;
  enum class Effect { looks, changes, writes };

  struct Handle {
    DiskImage::Inode inode = 0;
    Path path;
    bool is_writable = false;
    bool is_victims = false;
    int sync_failures_seen = 0;
    std::map<std::int64_t, LockAction> locks;  // by byte; -1 is the whole file's
  };

  [[nodiscard]] bool is_victim() const { return plan_ && !paused_; }
  [[nodiscard]] bool strikes(Effect effect, std::string_view verb, const Path& path);
  // Each of these returns 0, or the error that ends the call.
  int enter(Guard& guard, Effect effect, std::string_view verb, const Path& path);
  int enter(Guard& guard, Effect effect, std::string_view verb, int handle);
  int suffer(Guard& guard);
  [[nodiscard]] int lasting_error() const;
  std::int64_t suffer_in_write(Guard& guard, int handle, std::string_view bytes,
                               std::int64_t position);
  std::int64_t store(int handle, std::string_view bytes, std::int64_t position);
  void lose_power(Loss loss);
  [[nodiscard]] bool is_full() const { return capacity_ && image_.used_bytes() >= *capacity_; }
  [[nodiscard]] bool conflicts(int handle, std::int64_t byte, LockAction action) const;
  [[nodiscard]] FileStatus status_of_node(DiskImage::Inode inode);

  mutable std::mutex mutex_;
  std::condition_variable lock_freed_;
  Random random_;
  DiskImage image_;
  std::map<int, Handle> handles_;
  int next_handle_ = 3;
  int boots_ = 0;
  std::optional<std::int64_t> capacity_;
  std::optional<std::string> network_;

  std::optional<Plan> plan_;
  std::int64_t calls_ = 0;
  std::optional<std::string> struck_;
  bool paused_ = false;
  bool dead_ = false;
  bool next_write_fails_ = false;

  Disk* previous_ = std::exchange(simulated_context().disk, this);
};

}  // namespace bark
