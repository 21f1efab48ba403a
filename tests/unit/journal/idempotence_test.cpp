#include "append/idempotent_appender.hpp"
#include "fs/folder.hpp"
#include "support/checks.hpp"
#include "support/keyed_log.hpp"
#include "support/simulated_disk.hpp"

namespace bark {
namespace {

using Result = SequenceCheck::Result;

struct IdempotenceFixture {
  // Each call is a new process, which sends two records.
  // NOLINTNEXTLINE(readability-make-member-function-const): it changes the log
  SequenceCheck send(std::int16_t epoch, std::int32_t sequence) {
    BatchBuilder builder;
    builder.add({.key = "k", .value = "1"});
    builder.add({.key = "k", .value = "2"});
    Batch batch = builder.finish({.producer = {7, epoch, sequence}});
    TopicAppenders appenders(topic);
    const SequenceCheck check = IdempotentAppender(appenders, 0).append(batch);
    appenders.sync();
    return check;
  }

  SimulatedDisk disk;
  Topic topic = make_topic("t");
};

TEST_CASE_FIXTURE(IdempotenceFixture, "each of the last five batches is known as a duplicate") {
  for (std::int32_t batch = 0; batch < 6; ++batch) {
    CHECK(send(0, 10 + 2 * batch).offset == Offset{2 * batch});
  }
  SUBCASE("from the log") {}
  SUBCASE("after a power cut") { disk.cut_power(Loss::scrambled); }
  SUBCASE("after compaction") { CHECK(compact_keyed(TombstoneFate::stays).removed == 11); }
  SUBCASE("after a trim") { trim(topic, 0, Offset{12}); }
  SUBCASE("with the snapshot lost") { replace_file(topic.paths(0).producers(), "junk"); }
  for (std::int32_t batch = 1; batch < 6; ++batch) {
    const SequenceCheck again = send(0, 10 + 2 * batch);
    CHECK(again.result == Result::duplicate);
    CHECK(again.offset == Offset{2 * batch});
  }
  CHECK(send(0, 10).result == Result::out_of_order);
  CHECK(send(0, 24).result == Result::out_of_order);
  CHECK(send(0, 22).offset == Offset{12});
}

TEST_CASE_FIXTURE(IdempotenceFixture,
                  "a higher epoch starts at sequence 0, and fences lower ones") {
  CHECK(send(1, 4).result == Result::next);
  CHECK(send(2, 6).result == Result::out_of_order);
  CHECK(send(2, 0).result == Result::next);
  CHECK(send(1, 6).result == Result::fenced);
  CHECK(read_keyed().size() == 4);
}

TEST_CASE_FIXTURE(IdempotenceFixture, "sequences wrap, also inside a batch") {
  CHECK(send(0, std::numeric_limits<std::int32_t>::max()).result == Result::next);
  CHECK(send(0, 0).result == Result::out_of_order);
  CHECK(send(0, 1).result == Result::next);
}

TEST_CASE_FIXTURE(IdempotenceFixture, "a producer that is idle for a day is forgotten") {
  CHECK(send(0, 0).result == Result::next);
  trim(topic, 0, Offset{2});
  CHECK(send(0, 50).result == Result::out_of_order);
  const auto clock =
      std::exchange(simulated_context().now, [] { return wall_time() + 90'000'000; });
  CHECK(send(0, 50).result == Result::next);
  simulated_context().now = clock;
}

TEST_CASE_FIXTURE(IdempotenceFixture, "a running appender sees what other processes append") {
  TopicAppenders appenders(topic);
  IdempotentAppender running(appenders, 0);
  CHECK(send(0, 0).result == Result::next);
  compact_keyed(TombstoneFate::stays);
  BatchBuilder builder;
  builder.add({.value = "1"});
  builder.add({.value = "2"});
  Batch batch = builder.finish({.producer = {7, 0, 0}});
  CHECK(running.append(batch).result == Result::duplicate);
}

}  // namespace
}  // namespace bark
