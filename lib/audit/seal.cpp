#include "audit/seal.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "json/parse.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

constexpr std::int64_t seal_version = 1;

std::string encode_partition(const SealedPartition& partition) {
  std::string text = format(R"(  {{"partition":{},"start":{},"end":{},"ranges":[)", partition.id,
                            partition.offsets.begin, partition.offsets.end);
  for (const SealedRange& range : partition.ranges) {
    text += &range == partition.ranges.data() ? "\n" : ",\n";
    text += format(R"(   {{"start":{},"end":{},"records":{},"sha256":"{}"}})", range.offsets.begin,
                   range.offsets.end, range.records, range.sha256);
  }
  return text + "]}";
}

// A seal is read with the scanner, since a tree of its values could take thirty times its size.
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

// One range to a line, so that two seals of a topic can be compared with diff.
std::string encode_seal(const Seal& seal) {
  std::string text = format(R"({{"bark_seal":{},"topics":[)", seal_version);
  for (const SealedTopic& topic : seal) {
    text += &topic == seal.data() ? "\n" : ",\n";
    text += format(R"( {{"topic":"{}","id":{},"partitions":[)", topic.name,
                   topic.id.empty() ? "null" : nlohmann::json(topic.id).dump());
    for (const SealedPartition& partition : topic.partitions) {
      text += &partition == topic.partitions.data() ? "\n" : ",\n";
      text += encode_partition(partition);
    }
    text += "]}";
  }
  return text + "]}\n";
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
