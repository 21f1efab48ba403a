#include "foreign/transactions.hpp"

#include "codec/crc32c.hpp"
#include "fs/folder.hpp"
#include "segment/names.hpp"

namespace bark {
namespace {

std::optional<OpenTransactions> parse_snapshot(std::string_view bytes, Offset at) {
  constexpr std::size_t entry_bytes = 46;
  WireReader wire(bytes);
  std::int16_t version = 0;
  std::uint32_t crc = 0;
  wire(version, crc);
  if (!wire.ok() || version != 1 || crc != crc32c(wire.rest())) return std::nullopt;
  std::uint32_t count = 0;
  wire(count);
  if (!wire.ok() || wire.rest().size() != count * entry_bytes) return std::nullopt;
  OpenTransactions open{at};
  for (; count > 0; --count) {
    // An entry starts with the producer id, and ends with its open transaction's offset, or -1.
    const char* entry = wire.take(entry_bytes).data();
    const Offset start{load_big<std::int64_t>(entry + entry_bytes - 8)};
    if (start.value >= 0) open.starts.emplace(load_big<std::int64_t>(entry), start);
  }
  return open;
}

// Adds the batch's location to any error from decoding it.
template <class Decode>
auto decode_at(const BrokerCursor& cursor, BatchView batch, Decode decode) {
  try {
    return decode();
  } catch (const Error& error) {
    throw located(error, cursor.location_of(batch));
  }
}

}  // namespace

OpenTransactions OpenTransactions::from_snapshot(const BrokerFolder& folder, OffsetRange range) {
  for (auto name = folder.names().rbegin(); name != folder.names().rend(); ++name) {
    const std::optional<Offset> at = segment_base(*name, ".snapshot");
    if (!at || *at < range.begin || *at > range.end) continue;
    const std::string bytes = read_file(folder.path() / *name).value_or("");
    if (std::optional<OpenTransactions> open = parse_snapshot(bytes, *at)) return std::move(*open);
  }
  return {range.begin};
}

void OpenTransactions::advance(BrokerCursor& batches, Offset end) {
  while (const std::optional<BatchView> batch = batches.next(end)) {
    decode_at(batches, *batch, [&] { track_transactions(starts, *batch); });
    at = batch->end_offset();
  }
  at = end;
}

BatchFate TransactionResolver::resolve(BatchView batch, Offset end) {
  if (batch.is_control()) return BatchFate::control;
  if (!batch.is_transactional()) return BatchFate::plain;
  const Offset from = batch.end_offset();
  for (; !order_.empty() && order_.front().second < from; order_.pop_front()) {
    markers_.erase(order_.front());
  }
  const std::int64_t producer = batch.producer().id;
  const auto known = markers_.lower_bound({producer, from});
  if (known != markers_.end() && known->first.first == producer) return known->second;

  constexpr std::int64_t worth_a_seek = 10'000;  // offsets
  if (!lookahead_ || from - lookahead_->offset() > worth_a_seek)
    lookahead_.emplace(log_, folder_, from);
  while (const std::optional<BatchView> later = lookahead_->next(end)) {
    if (!later->is_control() || later->base_offset() < from) continue;
    const auto outcome = decode_at(*lookahead_, *later, [&] { return marker_outcome(*later); });
    if (!outcome) continue;
    const BatchFate fate = outcome == Outcome::commit ? BatchFate::committed : BatchFate::aborted;
    order_.emplace_back(later->producer().id, later->base_offset());
    markers_.emplace(order_.back(), fate);
    if (later->producer().id == producer) return fate;
  }
  return BatchFate::open;
}

}  // namespace bark
