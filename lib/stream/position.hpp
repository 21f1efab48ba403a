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

// Where reading starts or stops, as the user wrote it. It resolves to an offset in each partition.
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

  // Advice such as "; for a time, write @N" if this is an offset that looks like a time, or "".
  [[nodiscard]] std::string time_hint() const;

  // Throws if this is one offset for several `chosen` partitions, or if it lists a partition that
  // is not in `all`, which are all partitions of the chosen topics.
  void check_against(std::span<const PartitionName> chosen,
                     std::span<const PartitionName> all) const;

  // Returns nullopt if this is a list that omits the partition. An explicit offset is returned even
  // if it is outside the log's bounds. `tombstones` says whether they count towards Last.
  [[nodiscard]] std::optional<Offset> resolve(PartitionLog& log,
                                              Tombstones tombstones = Tombstones::keep) const;
  // As resolve(), but throws ErrorCode::offset_out_of_range for an offset outside the bounds.
  [[nodiscard]] std::optional<Offset> resolve_within(PartitionLog& log) const;

 private:
  Value value_;
};

}  // namespace bark
