#include "record/transaction.hpp"

#include <algorithm>
#include <array>

#include "record/record_decoder.hpp"

namespace bark {

std::string_view control_type(const Record& record) {
  constexpr std::array<std::string_view, 7> names{
      "abort",           "commit",        "leader change", "snapshot header",
      "snapshot footer", "kraft version", "kraft voters"};
  if (!record.key || record.key->size() < 4) return "unknown";
  const auto type = load_big<std::uint16_t>(record.key->data() + 2);
  return type < names.size() ? names.at(type) : "unknown";
}

std::optional<Outcome> marker_outcome(BatchView batch) {
  if (!batch.is_control()) return std::nullopt;
  RecordDecoder decoder;
  decoder.start(batch);
  const Records records = decoder.next();
  const std::string_view type = records.empty() ? "" : control_type(records.front());
  if (type == "commit") return Outcome::commit;
  if (type == "abort") return Outcome::abort;
  return std::nullopt;
}

Batch make_marker(std::int64_t producer_id, std::int16_t epoch, Outcome outcome, Timestamp now) {
  constexpr std::int16_t version = 0;
  constexpr std::int32_t coordinator_epoch = 0;
  WireWriter key;
  key(version, static_cast<std::int16_t>(outcome));
  WireWriter value;
  value(version, coordinator_epoch);
  BatchBuilder builder;
  builder.add({.timestamp = now, .key = key.bytes(), .value = value.bytes()});
  Batch marker = builder.finish({.producer = {producer_id, epoch}, .role = BatchRole::marker});
  marker.tally = {};
  return marker;
}

std::optional<EndedTransaction> track_transactions(TransactionStarts& open, BatchView batch) {
  const std::int64_t producer = batch.producer().id;
  if (!batch.is_control()) {
    if (batch.is_transactional()) open.emplace(producer, batch.base_offset());
    return std::nullopt;
  }
  const std::optional<Outcome> outcome = marker_outcome(batch);
  const auto found = open.find(producer);
  if (!outcome || found == open.end()) return std::nullopt;
  const EndedTransaction ended{producer, {found->second, batch.base_offset()}, *outcome};
  open.erase(found);
  return ended;
}

Offset first_open_offset(const TransactionStarts& open) {
  Offset first = Offset::max();
  for (const auto& [producer, start] : open) first = std::min(first, start);
  return first;
}

}  // namespace bark
