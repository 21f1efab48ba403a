#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "filter/filter.hpp"
#include "partition/partition_log.hpp"
#include "topic/name.hpp"

namespace bark {

// A place in each partition, as a user names it.
class Position {
 public:
  struct Beginning {};
  struct End {};
  struct Last {
    std::int64_t records;
  };
  using ByPartition = std::map<PartitionId, Offset>;
  using Value = std::variant<Beginning, End, Offset, Last, ByPartition, Timestamp>;

  explicit Position(Value value) : value_(std::move(value)) {}
  // Throws a usage error that lists the accepted forms.
  [[nodiscard]] static Position parse(std::string_view text, Timestamp now);

  [[nodiscard]] const Value& value() const { return value_; }
  [[nodiscard]] std::optional<Timestamp> time() const;
  [[nodiscard]] bool names_offsets() const {
    return std::holds_alternative<Offset>(value_) || std::holds_alternative<ByPartition>(value_);
  }

  // "; for a time, write @N" if it is a bare offset that reads as an epoch or a date, or else "".
  [[nodiscard]] std::string time_hint() const;

  // Throws if it is a bare offset for several partitions, or lists one that `source_partitions`,
  // all that the chosen topics have, lacks.
  void check_against(std::span<const PartitionName> chosen,
                     std::span<const PartitionName> source_partitions) const;

  // Nothing if it is a list that leaves this partition out. An offset that the user gave is
  // returned as it is, and may lie outside the log's bounds. `tombstones` says whether they count
  // among the last records.
  [[nodiscard]] std::optional<Offset> resolve(PartitionLog& log,
                                              Tombstones tombstones = Tombstones::keep) const;
  // The same, but throws ErrorKind::not_found for an offset outside the bounds.
  [[nodiscard]] std::optional<Offset> resolve_within(PartitionLog& log) const;

 private:
  Value value_;
};

}  // namespace bark
