#include "support/history.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"

namespace bark {

void History::sent(const std::string& producer, const std::string& value, PartitionId partition) {
  if (!indexes_.emplace(value, sent_.size()).second) {
    throw std::logic_error("two records of a history have the value " + value);
  }
  sent_.push_back({producer, value, partition});
}

void History::acknowledged(const std::string& value) { find(value).is_promised = true; }

void History::acknowledged(const LogEntry& receipt) {
  acknowledged(receipt.value);
  witnessed_.push_back(receipt);
}

void History::refused(const std::string& value) { find(value).is_refused = true; }

void History::may_vanish(const std::string& value) { find(value).may_vanish = true; }

void History::read(const std::string& reader, const LogEntry& entry) {
  if (indexes_.contains(entry.value)) acknowledged(entry.value);
  witnessed_.push_back(entry);
  reads_[{reader, entry.partition}].push_back(entry.offset);
}

std::vector<std::string> History::violations(const std::vector<LogEntry>& log) const {
  Lines lines;
  const Locations locations = check_log(log, lines);
  check_producers(locations, lines);
  check_transactions(locations, lines);
  check_witnesses(log, locations, lines);
  check_readers(log, lines);
  return lines;
}

History::Locations History::check_log(const std::vector<LogEntry>& log, Lines& lines) const {
  Locations locations;
  std::map<PartitionId, Offset> next;
  for (const auto& [partition, offset, value] : log) {
    if (offset < std::exchange(next[partition], offset + 1)) {
      lines.push_back(format("the log's offsets go back at {}/{}", partition, offset));
    }
    if (!indexes_.contains(value)) lines.push_back(format("nobody sent {}", value));
    if (!locations.emplace(value, Location{partition, offset}).second) {
      lines.push_back(format("{} is in the log twice", value));
    }
  }
  return locations;
}

void History::check_producers(const Locations& locations, Lines& lines) const {
  struct ProducerOrder {
    Offset last{-1};
    const Sent* missing = nullptr;
  };
  std::map<std::pair<std::string_view, PartitionId>, ProducerOrder> orders;
  for (const Sent& sent : sent_) {
    const auto found = locations.find(sent.value);
    if (found == locations.end()) {
      if (sent.may_vanish) continue;
      if (sent.is_promised) lines.push_back(format("{} was promised, and is missing", sent.value));
      if (!sent.is_refused) orders[{sent.producer, sent.partition}].missing = &sent;
      continue;
    }
    const auto [partition, offset] = found->second;
    ProducerOrder& order = orders[{sent.producer, partition}];
    if (sent.is_refused) lines.push_back(format("{} was refused, and is in the log", sent.value));
    if (sent.partition != any_partition && sent.partition != partition) {
      lines.push_back(format("{} is in the wrong partition", sent.value));
    }
    if (offset < std::exchange(order.last, offset)) {
      lines.push_back(format("{} is out of its producer's order", sent.value));
    }
    if (const Sent* missing = std::exchange(order.missing, nullptr)) {
      lines.push_back(format("{} is in the log without {} before it", sent.value, missing->value));
    }
  }
}

void History::check_transactions(const Locations& locations, Lines& lines) const {
  for (const std::vector<std::string>& values : transactions_) {
    const auto stored = std::ranges::count_if(
        values, [&](const std::string& value) { return locations.contains(value); });
    if (stored == 0 || stored == std::ssize(values)) continue;
    lines.push_back(format("only {} of the {} records in the transaction of {} are stored", stored,
                           values.size(), values.front()));
  }
}

void History::check_witnesses(const std::vector<LogEntry>& log, const Locations& locations,
                              Lines& lines) const {
  std::map<Location, std::string_view> values;
  for (const LogEntry& entry : log) values[{entry.partition, entry.offset}] = entry.value;
  for (const auto& [partition, offset, value] : witnessed_) {
    const Location location{partition, offset};
    const std::string_view other = values.emplace(location, value).first->second;
    if (other != value) {
      lines.push_back(format("{}/{} held both {} and {}", partition, offset, value, other));
    } else if (!indexes_.contains(value)) {
      lines.push_back(format("a reader got {}, which nobody sent", value));
    } else if (locations.contains(value) && locations.at(value) != location) {
      lines.push_back(format("{} has moved from {}/{}", value, partition, offset));
    }
  }
}

void History::check_readers(const std::vector<LogEntry>& log, Lines& lines) const {
  std::set<Location> present;
  for (const LogEntry& entry : log) present.emplace(entry.partition, entry.offset);
  for (const auto& [who, offsets] : reads_) {
    const auto& [reader, partition] = who;
    for (std::size_t index = 1; index < offsets.size(); ++index) {
      const auto due = present.upper_bound({partition, offsets[index - 1]});
      if (offsets[index] <= offsets[index - 1]) {
        lines.push_back(format("{} went back to {}/{}", reader, partition, offsets[index]));
      } else if (due != present.end() && *due < Location{partition, offsets[index]}) {
        lines.push_back(format("{} skipped {}/{}", reader, partition, due->second));
      }
    }
  }
}

}  // namespace bark
