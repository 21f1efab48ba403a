#pragma once

#include <memory>
#include <optional>
#include <string>

#include "append/sink.hpp"
#include "jobs/consume/delivery.hpp"

namespace bark {

// One or more records of one partition.
struct Chunk {
  const PartitionLog* log = nullptr;
  Records records;
  Offset end;  // what is committed once they are dealt with

  // "offsets 3 to 7 of partition 0 of 'orders'"
  [[nodiscard]] std::string describe() const;
};

// A failure that the chunk's records may be to blame for.
struct ChunkFailure {
  std::string reason;
  ErrorKind fault = ErrorKind::failure;
  bool may_pass = true;     // it is worth a retry
  bool may_be_data = true;  // if not, no record is parked for it
};

class ChunkHandler {
 public:
  ChunkHandler() = default;
  ChunkHandler(const ChunkHandler&) = delete;
  ChunkHandler& operator=(const ChunkHandler&) = delete;
  virtual ~ChunkHandler() = default;

  // The chunk is committed if this gives nothing. A throw ends the run.
  [[nodiscard]] virtual std::optional<ChunkFailure> handle(const Chunk& chunk) = 0;
  virtual void on_committed(const Chunk& /*chunk*/) {}
};

struct ChunkOptions {
  std::int64_t records = 1000;  // at most
  Duration wait{};              // for a chunk to fill
  std::int64_t retries = 0;
  Sink* dead_letters = nullptr;
  const Output* output = nullptr;  // a pause between retries ends when its reader leaves
};

// Gives the partitions a chunk each in turn, and commits each chunk that the handler takes.
[[nodiscard]] std::unique_ptr<Delivery> deliver_in_chunks(ChunkHandler& handler,
                                                          const ChunkOptions& options,
                                                          Reporter& reporter);

}  // namespace bark
