#include "topic/settings.hpp"

#include "support/checks.hpp"
#include "support/scratch.hpp"
#include "topic/topic_file.hpp"

namespace bark {

TEST_CASE("a setting takes a number or a unit, and an empty value restores its default") {
  Settings settings;
  settings.assign("retention.ms=7d");
  settings.assign("segment.bytes=65536");
  CHECK(settings.get("retention.ms") == "604800000");
  CHECK(settings.spelled_out("segment.bytes") == "64.0 KiB");
  settings.assign("retention.ms=");
  CHECK_FALSE(settings.age_limit("retention.ms").has_value());
}

TEST_CASE("a policy is a list, in any order and with blanks") {
  for (const char* list :
       {"compact, delete", " delete ,compact ", "[compact,delete]", "delete,compact,delete"}) {
    CAPTURE(list);
    Settings settings;
    settings.assign(std::string("cleanup.policy=") + list);
    CHECK(settings.get("cleanup.policy") == "compact,delete");
  }
}

TEST_CASE("a wrong setting is refused with its cause") {
  const auto refused = [](std::string_view assignment, std::string_view words) {
    check_fails(ErrorKind::usage, words, [&] { Settings().assign(assignment); });
  };
  refused("retention.byte=1", "did you mean 'retention.bytes'?");
  refused("retention.ms", "needs a value");
  refused("retention.ms=-2", "-1 for unlimited");
  refused("segment.bytes=1023", "under the least, 1.0 KiB");
  refused("max.message.bytes=257m", "over the most");
  refused("archive.dir=~/cold", "write $HOME");
  refused("cleanup.policy=keep", "not a policy");
  refused("cleanup.policy=compact,", "not a policy");
  refused("local.retention.ms=-3", "under the least, -2");
  refused("compression.type=brotli", "not a codec");
}

TEST_CASE("a topic.json with any bit flipped is refused, never read as other settings") {
  TopicFile file{.id = "abc", .partitions = 3};
  file.settings.assign("retention.bytes=1g");
  const std::string text = encode_topic_file(file);
  CHECK((decode_topic_file(text, real_path("topic.json")) == file));
  for (std::size_t bit = 0; bit < text.size() * 8; ++bit) {
    std::string flipped = text;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    TopicFile read;
    const auto error =
        error_of([&] { read = decode_topic_file(flipped, real_path("topic.json")); });
    CHECK((error ? error->kind() == ErrorKind::damaged : read == file));
  }
}

}  // namespace bark
