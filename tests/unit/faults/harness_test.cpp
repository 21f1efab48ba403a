#include "fs/file_lock.hpp"
#include "fs/folder.hpp"
#include "support/checks.hpp"
#include "support/history.hpp"
#include "support/simulated_disk.hpp"

namespace bark {

TEST_CASE("a power cut keeps only the bytes and the names that were synced") {
  SimulatedDisk disk;
  File kept(simulated_path("/kept"), Access::create);
  kept.write_at({}, "synced");
  kept.sync();
  sync_folder(simulated_path("/"));
  kept.write_at({6}, " and not");
  File(simulated_path("/nameless"), Access::create).sync();
  const std::string boot = disk.boot_id();
  disk.cut_power(Loss::dropped);
  CHECK(read_file(simulated_path("/kept")) == "synced");
  CHECK(!exists(simulated_path("/nameless")));
  CHECK(disk.boot_id() != boot);
}

TEST_CASE("a sync that succeeds after one that failed has not written the bytes") {
  SimulatedDisk disk;
  File file(simulated_path("/file"), Access::create);
  sync_folder(simulated_path("/"));
  file.write_at({}, "lost");
  disk.arm({.fault = Fault::fail_once});
  CHECK(error_of([&] { file.sync(); }));
  CHECK(disk.disarm() == "sync /file");
  file.sync();
  CHECK(file.read_all() == "lost");
  disk.cut_power(Loss::dropped);
  CHECK(read_file(simulated_path("/file")) == std::string(4, '\0'));
}

TEST_CASE("a victim that was killed holds no lock, and changes nothing") {
  SimulatedDisk disk;
  const File lock_file(simulated_path("/lock"), Access::create);
  disk.arm({.fault = Fault::kill});
  const FileLock held = FileLock::acquire(lock_file.path(), {});
  CHECK(error_of([] { make_folder(simulated_path("/first")); }));
  CHECK(error_of([] { make_folder(simulated_path("/second")); }));
  disk.disarm();
  CHECK(list_folder(simulated_path("/")).size() == 1);
  CHECK(FileLock::try_acquire(lock_file.path()));
}

TEST_CASE("the history checker names each kind of broken promise") {
  const LogEntry a{0, {0}, "a"};
  const LogEntry b{0, {1}, "b"};
  const LogEntry c{0, {2}, "c"};
  History history;
  for (const char* value : {"a", "b", "c"}) history.sent("p", value, 0);
  const auto first_of = [&](const std::vector<LogEntry>& log) {
    return history.violations(log).at(0);
  };
  CHECK(history.violations({a, b}).empty());
  CHECK(first_of({a, c}) == "c is in the log without b before it");
  CHECK(first_of({{0, {0}, "b"}, {0, {1}, "a"}}) == "b is out of its producer's order");
  CHECK(first_of({a, {0, {1}, "a"}}) == "a is in the log twice");
  CHECK(first_of({a, {0, {0}, "b"}}) == "the log's offsets go back at 0/0");
  CHECK(first_of({{0, {0}, "x"}}) == "nobody sent x");
  SUBCASE("receipts") {
    history.acknowledged(b);
    history.refused("c");
    CHECK(first_of({a}) == "b was promised, and is missing");
    CHECK(first_of({a, b, c}) == "c was refused, and is in the log");
    CHECK(first_of({{0, {1}, "a"}, {0, {2}, "b"}}) == "0/1 held both b and a");
  }
  SUBCASE("transactions") {
    history.atomic({"b", "c"});
    CHECK(first_of({a, b}) == "only 1 of the 2 records in the transaction of b are stored");
    CHECK(history.violations({a}).empty());
    CHECK(history.violations({a, b, c}).empty());
  }
  SUBCASE("readers") {
    for (const LogEntry& entry : {a, c, c}) history.read("r", entry);
    CHECK(history.violations({a, b, c}) ==
          std::vector<std::string>{"r skipped 0/1", "r went back to 0/2"});
  }
}

}  // namespace bark
