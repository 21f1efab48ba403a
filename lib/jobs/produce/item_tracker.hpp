#pragma once

#include <span>

#include "append/sink.hpp"
#include "text/framer.hpp"

namespace bark {

// An InputTracker that an InputRouter tells of each item of the input: a record, or a bad line.
class ItemTracker : public InputTracker {
 public:
  // Whether the next item was stored by an earlier run.
  [[nodiscard]] virtual bool is_skipping() const { return false; }
  // These count an item that no Sink::add() has accepted.
  virtual void pass(const Record& /*record*/, std::string_view /*topic*/) {}
  virtual void pass(const BadLine& /*bad*/) {}
  // Brackets a Sink::add(), which may ask for the position before any of the records.
  virtual void begin_add(Records records, std::span<const Piece> pieces,
                         std::string_view topic) = 0;
  virtual void end_add(std::size_t accepted) = 0;
  // Every item that starts before this line is in the sink, or was passed over.
  virtual void reach(std::int64_t /*line*/) {}
};

}  // namespace bark
