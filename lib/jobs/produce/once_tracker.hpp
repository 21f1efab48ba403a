#pragma once

#include "jobs/produce/item_tracker.hpp"
#include "journal/input_position.hpp"

namespace bark {

// Stores an input once under an id, however often it is given. The input is a series of items:
// records, and bad lines that were passed over. Its position is the number of items and a digest of
// them. A later run counts its own items, and skips that many if their digest is the same.
//
// The digest leaves out timestamps, which by default differ from run to run.
class OnceTracker final : public ItemTracker {
 public:
  // Waits for any other run with this id, and finishes what an interrupted one has left.
  OnceTracker(const Topic& topic, std::string id);

  [[nodiscard]] bool is_skipping() const override { return items_ < stored_items_; }

  // Each of these counts items. If one completes the part that was stored, and the digests differ,
  // it throws ErrorKind::conflict.
  void pass(const Record& record, std::string_view topic) override;
  void pass(const BadLine& bad) override;
  void begin_add(Records records, std::span<const Piece> pieces, std::string_view topic) override;
  void end_add(std::size_t accepted) override;

  // Call at the end of the input, before the last sync. Throws if the input was too short.
  void check_complete() const;
  // Call after the last sync. It restarts the id's retention if nothing new was stored.
  void touch();

  [[nodiscard]] std::vector<NamedPosition> positions_before(std::size_t index) override;

 private:
  void pass_added(std::size_t end);
  void count_item();
  void add_field(const NullableBytes& field);
  [[nodiscard]] std::string encode_position();

  std::string id_;
  InputPosition position_;
  File lock_;
  std::string stored_;  // the position at the start
  std::int64_t stored_items_ = 0;
  std::int64_t items_ = 0;
  std::uint64_t checksum_ = 0;
  Buffer unsummed_;  // collects small fields, since each call to the checksum has a fixed cost
  Records adding_;
  std::string_view adding_topic_;
  std::size_t passed_ = 0;  // of adding_
};

}  // namespace bark
