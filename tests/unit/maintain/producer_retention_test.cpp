#include "append/topic_appenders.hpp"
#include "support/checks.hpp"
#include "support/keyed_log.hpp"
#include "support/simulated_disk.hpp"

namespace bark {

TEST_CASE("a long-lived producer keeps just the limit, whatever others do between its rolls") {
  Random random;
  const SimulatedDisk disk;
  const Topic topic = make_topic("t", 1, {"segment.bytes=1k", "retention.bytes=6k"});
  const PartitionPaths paths = topic.paths(0);
  TopicAppenders appenders(topic);
  const auto any_record = [&] {
    return OwnedRecord{.key = std::to_string(random.between(0, 15)),
                       .value = random.bytes(random.between(500, 900))};
  };
  for (int step = 0; step < 200; ++step) {
    CAPTURE(step);
    if (random.one_in(6)) append_keyed({any_record()});
    if (random.one_in(10)) compact_keyed(TombstoneFate::stays);
    if (random.one_in(20)) trim(topic, 0, load_state(paths).log_start + 1);

    const std::vector<Offset> before = list_segment_bases(paths.folder);
    std::vector<std::int64_t> sizes;
    sizes.reserve(before.size());
    for (const Offset base : before) {
      sizes.push_back(File(log_path(paths.folder, base), Access::read).end().value);
    }
    Batch batch = batch_of({any_record()});
    appenders.append(0, batch);
    appenders.sync();
    if (sizes.back() == 0 || list_segment_bases(paths.folder).back() == before.back()) continue;
    std::size_t first = before.size();
    for (std::int64_t bytes = 0; first > 0 && (bytes += sizes[first - 1]) <= 6 * kib;) --first;
    REQUIRE(list_segment_bases(paths.folder).front() == before[first]);
  }
}

}  // namespace bark
