#include "append/directory_sink.hpp"
#include "group/membership/directory_membership.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace bark {

TEST_CASE("a member that had nothing to wait for at launch stays done when an owner leaves") {
  const ScratchFolder scratch;
  const LogDirectory directory(scratch.path());
  const std::unique_ptr<Sink> sink = open_directory_sink(directory, "t", {});
  const Record record{.value = "one"};
  REQUIRE_FALSE(sink->add({&record, 1}));
  sink->sync();

  const Group group(directory, "g");
  std::unique_ptr<Membership> owner = join_group(group, {.selection = Selection{{"t"}}});
  REQUIRE(owner->rebalance().assigned.size() == 1);
  const std::unique_ptr<Membership> observer =
      join_group(group, {.selection = Selection{{"t"}}, .commits = false});
  owner.reset();
  CHECK(observer->rebalance().assigned.empty());
  CHECK(observer->is_done());
}

}  // namespace bark
