#include "audit/sealing.hpp"
#include "support/actors.hpp"
#include "support/checks.hpp"
#include "support/history.hpp"
#include "support/sweep.hpp"
#include "topic/lifecycle.hpp"

namespace bark {

TEST_CASE("a topic that is deleted at any step of sealing a glob is sealed whole or left out") {
  Seal seal;
  int left_out = 0;
  sweep_pauses({.name = "seal beside a deletion",
                .set_up =
                    [] {
                      for (const char* topic : {"a", "b", "c"}) {
                        History history;
                        make_topic(topic, 2);
                        produce_values(history, topic, "writer");
                      }
                    },
                .act = [&] { seal = make_seal(simulated_directory(), {"*"}); },
                .check =
                    [&] {
                      REQUIRE(seal.front().name == "a");
                      REQUIRE(seal.back().name == "c");
                      for (const SealedTopic& topic : seal) REQUIRE(topic.partitions.size() == 2);
                      left_out += seal.size() == 2 ? 1 : 0;
                    }},
               [] { delete_topic(simulated_directory(), "b"); });
  CHECK(left_out > 0);
}

}  // namespace bark
