#include "fs/folder.hpp"
#include "group/offsets/pending.hpp"
#include "support/checks.hpp"
#include "support/format_one.hpp"
#include "support/keyed_log.hpp"
#include "support/simulated_disk.hpp"
#include "topic/reconfigure.hpp"

namespace bark {

TEST_CASE("a full disk is freed though the sequences of 500 pipes outgrow the state's reserve") {
  SimulatedDisk disk;
  const Topic topic = make_topic("t", 1, {"segment.bytes=64k"});
  for (std::int64_t producer = 1; producer <= 500; ++producer) {
    append_keyed({{.value = "piped"}}, {.producer = ProducerStamp{producer, 0, 0}});
  }
  append_keyed({{.value = std::string(60 * kib, 'v')}});
  const Path folder = Group(topic.directory(), "g").folder_for(make_topic("in"));
  make_folders_durably(folder);
  save_old_chunk(PendingFile(folder, 0), {{}, "t", topic.id(), 77});
  configure_topic(topic.directory(), "t", std::vector<std::string>{"retention.bytes=1k"});

  disk.set_free_space(0);
  SUBCASE("by cleanup") { clean_keyed(); }
  SUBCASE("by trim") { trim(topic, 0, Offset{500}); }
  CHECK(list_segment_bases(topic.paths(0).folder) == std::vector{Offset{500}});
  CHECK(load_state(topic.paths(0)).next_sequences == std::map<std::int64_t, std::int32_t>{{77, 1}});
  CHECK(File(topic.paths(0).state().with_suffix(".new"), Access::read).end().value > 2 * kib);
}

}  // namespace bark
