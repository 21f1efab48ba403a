#include "audit/seal.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "json/parse.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

using SealJson = nlohmann::ordered_json;

constexpr std::int64_t seal_version = 1;

// Appends `object`, whose last member is an empty array, and fills that array with one item on
// each line. Two seals of a topic can then be compared with diff.
template <class Items, class AppendItem>
void append_with_items(std::string& text, const SealJson& object, const Items& items,
                       std::size_t indent, AppendItem append_item) {
  constexpr std::string_view closing = "]}";
  text += object.dump();
  text.resize(text.size() - closing.size());
  for (const auto& item : items) {
    text.append(&item == items.data() ? "\n" : ",\n").append(indent, ' ');
    append_item(text, item);
  }
  text += closing;
}

void append_sealed_range(std::string& text, const SealedRange& range) {
  text += SealJson{{"start", range.offsets.begin.value},
                   {"end", range.offsets.end.value},
                   {"records", range.records},
                   {"sha256", range.sha256}}
              .dump();
}

void append_sealed_partition(std::string& text, const SealedPartition& partition) {
  append_with_items(text,
                    {{"partition", partition.id},
                     {"start", partition.offsets.begin.value},
                     {"end", partition.offsets.end.value},
                     {"ranges", SealJson::array()}},
                    partition.ranges, 3, append_sealed_range);
}

void append_sealed_topic(std::string& text, const SealedTopic& topic) {
  const auto id = topic.id.empty() ? SealJson() : SealJson(topic.id);
  append_with_items(text, {{"topic", topic.name}, {"id", id}, {"partitions", SealJson::array()}},
                    topic.partitions, 2, append_sealed_partition);
}

// A seal is read with our scanner, which allocates nothing. nlohmann's tree can take thirty times
// the text's size, and its SAX parser needs over 1 GiB to reject a malformed seal of 256 MiB.
JsonValue seal_member(JsonValue object, std::string_view name) {
  std::optional<JsonValue> found;
  if (object.kind() == JsonKind::object) {
    for (const JsonChild& member : JsonChildren(object)) {
      if (member.name.string_equals(name)) found = member.value;
    }
  }
  if (!found) fail(ErrorKind::bad_input, "\"{}\" is missing", name);
  return *found;
}

std::int64_t seal_number(JsonValue object, std::string_view name, std::int64_t most = INT64_MAX) {
  const std::optional<std::int64_t> number = to_integer(seal_member(object, name).text());
  if (!number || *number < 0 || *number > most) {
    fail(ErrorKind::bad_input, "\"{}\" is not a whole number from 0 to {}", name, most);
  }
  return *number;
}

std::string seal_string(JsonValue object, std::string_view name) {
  const JsonValue value = seal_member(object, name);
  Buffer scratch;
  const bool is_string = value.kind() == JsonKind::string;
  const std::string_view text = is_string ? value.string(scratch) : "";
  if (!is_string || !is_utf8(text)) fail(ErrorKind::bad_input, "\"{}\" is not a string", name);
  return std::string(text);
}

JsonChildren seal_array(JsonValue object, std::string_view name) {
  const JsonValue array = seal_member(object, name);
  if (array.kind() != JsonKind::array) fail(ErrorKind::bad_input, "\"{}\" is not an array", name);
  return JsonChildren(array);
}

OffsetRange seal_offsets(JsonValue object) {
  return {{seal_number(object, "start")}, {seal_number(object, "end")}};
}

SealedPartition decode_partition(JsonValue object) {
  SealedPartition partition{static_cast<PartitionId>(seal_number(object, "partition", INT32_MAX)),
                            seal_offsets(object)};
  Offset reached = partition.offsets.begin;
  bool joined = true;
  for (const auto& [no_name, item] : seal_array(object, "ranges")) {
    const SealedRange& range = partition.ranges.emplace_back(
        SealedRange{seal_offsets(item), seal_number(item, "records"), seal_string(item, "sha256")});
    if (range.sha256.size() != 64 ||
        range.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
      fail(ErrorKind::bad_input, "{} is not a SHA-256 in lower-case hex", quote(range.sha256));
    }
    joined = joined && range.offsets.begin == reached && !range.offsets.empty();
    reached = range.offsets.end;
  }
  if (!joined || reached != partition.offsets.end) {
    fail(ErrorKind::bad_input, "the ranges of partition {} do not cover its offsets in order",
         partition.id);
  }
  return partition;
}

SealedTopic decode_sealed_topic(JsonValue object) {
  SealedTopic topic{seal_string(object, "topic")};
  if (!is_valid_name(topic.name))
    fail(ErrorKind::bad_input, "{} is no topic name", quote(topic.name));
  if (seal_member(object, "id").kind() != JsonKind::null) topic.id = seal_string(object, "id");
  for (const auto& [no_name, item] : seal_array(object, "partitions")) {
    SealedPartition partition = decode_partition(item);
    if (!topic.partitions.empty() && partition.id <= topic.partitions.back().id) {
      fail(ErrorKind::bad_input, "the partitions of {} are out of order", quote(topic.name));
    }
    topic.partitions.push_back(std::move(partition));
  }
  if (topic.partitions.empty())
    fail(ErrorKind::bad_input, "{} has no partitions", quote(topic.name));
  return topic;
}

Seal decode_seal_document(JsonValue document) {
  if (const std::int64_t version = seal_number(document, "bark_seal"); version != seal_version) {
    fail(ErrorKind::bad_input, "it has version {}, and this bark knows {}", version, seal_version);
  }
  Seal seal;
  std::set<std::string> names;
  for (const auto& [no_name, item] : seal_array(document, "topics")) {
    seal.push_back(decode_sealed_topic(item));
    if (names.insert(seal.back().name).second) continue;
    fail(ErrorKind::bad_input, "it has {} twice", quote(seal.back().name));
  }
  if (seal.empty()) fail(ErrorKind::bad_input, "it has no topics");
  return seal;
}

}  // namespace

std::string encode_seal(const Seal& seal) {
  std::string text;
  append_with_items(text, {{"bark_seal", seal_version}, {"topics", SealJson::array()}}, seal, 1,
                    append_sealed_topic);
  return text + '\n';
}

Seal decode_seal(std::string_view text, std::string_view file) {
  if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  try {
    const JsonParse json = parse_json(text);
    if (!json.value) {
      fail(ErrorKind::bad_input, "its JSON breaks off on line {}: {}",
           std::ranges::count(text.substr(0, json.error.position), '\n') + 1,
           describe(json.error.flaw));
    }
    return decode_seal_document(*json.value);
  } catch (const Error& error) {
    fail(ErrorKind::bad_input, "{} is not a seal: {}", file, error.what());
  }
}

}  // namespace bark
