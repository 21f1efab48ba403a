#include "jobs/produce/produce.hpp"

#include "fs/file.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace bark {
namespace {

// Refuses the value "refuse", fails at the value "fail", and counts the rest.
class CountingSink final : public Sink {
 public:
  [[nodiscard]] const SinkLimits& limits() const override { return limits_; }
  [[nodiscard]] SinkTopic topic() const override { return {}; }

  std::optional<Refusal> add(Records records) override {
    REQUIRE(!failed_);
    for (std::size_t i = 0; i < records.size(); ++i) {
      if (records[i].value == "refuse") return Refusal{i, "not wanted"};
      failed_ = records[i].value == "fail";
      if (failed_) fail(ErrorKind::failure, "the disk is full");
      ++added_;
    }
    return std::nullopt;
  }
  void flush() override {
    REQUIRE(!failed_);
    stored_ = added_;
  }
  void sync() override {
    stored_ = added_;
    if (sync_fails) fail(ErrorKind::failure, "outcome unknown");
    synced = stored_;
  }
  std::vector<Receipt> take_receipts() override { return {}; }
  [[nodiscard]] std::int64_t stored() const override { return stored_; }
  [[nodiscard]] std::int64_t stored_prefix() const override { return stored_; }

  bool sync_fails = false;
  std::int64_t synced = 0;

 private:
  SinkLimits limits_;
  std::int64_t added_ = 0;
  std::int64_t stored_ = 0;
  bool failed_ = false;
};

struct ProduceFixture : TestContext {
  void run(ProduceOptions options, std::string_view lines) {
    const Path path = scratch.path() / "in";
    File(path, Access::overwrite).write_at({}, lines);
    options.files = {path.native()};
    produce(options, {sink}, context);
  }

  ScratchFolder scratch;
  CountingSink sink;
};

TEST_CASE_FIXTURE(ProduceFixture, "the records before a refused one are synced and counted") {
  check_fails(ErrorKind::bad_input, "/in:3: not wanted; stored 2 records",
              [&] { run({}, "a\nb\nrefuse\nc\n"); });
  CHECK(sink.synced == 2);
}

TEST_CASE_FIXTURE(ProduceFixture, "each refused record is skipped by its own line") {
  run({.on_bad_line = OnBadLine::skip}, "refuse\na\nrefuse\nrefuse\nb\n");
  CHECK(sink.synced == 2);
  REQUIRE(reporter.warnings.size() == 4);
  CHECK(reporter.warnings[2].ends_with("/in:4: not wanted; skipped"));
  CHECK(reporter.warnings[3] == "skipped 3 bad lines, and stored 2 records");
}

TEST_CASE_FIXTURE(ProduceFixture, "a failed append syncs and counts what came before it") {
  check_fails(ErrorKind::failure, "the disk is full; stored 1 record; go on from line 2 of ",
              [&] { run({}, "a\nfail\n"); });
  CHECK(sink.synced == 1);
}

TEST_CASE_FIXTURE(ProduceFixture, "records whose sync failed are not called stored") {
  sink.sync_fails = true;
  check_fails(ErrorKind::failure,
              "outcome unknown; wrote 2 records, of which 0 are known to be on disk; the first in "
              "doubt is line 1 of ",
              [&] { run({}, "a\nb\n"); });
}

TEST_CASE_FIXTURE(ProduceFixture, "without durability there is no sync, even after a bad line") {
  check_fails(ErrorKind::bad_input, "stored 1 record",
              [&] { run({.durability = Durability::none}, "a\nrefuse\n"); });
  CHECK(sink.synced == 0);
}

TEST_CASE_FIXTURE(ProduceFixture, "a bad line keeps all of a conditional append out") {
  check_fails(ErrorKind::bad_input, "nothing was stored",
              [&] { run({.all_or_nothing = true}, "a\nrefuse\n"); });
  CHECK(sink.stored() == 0);
}

}  // namespace
}  // namespace bark
