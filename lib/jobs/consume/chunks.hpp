#pragma once

#include <functional>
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
  Offset end;  // the offset to commit once the records are handled

  // "offsets 3 to 7 of partition 0 of 'orders'"
  [[nodiscard]] std::string describe() const;
};

// A failure that the chunk's records may have caused.
struct ChunkFailure {
  std::string reason;
  ErrorKind kind = ErrorKind::failure;
  bool is_retriable = true;
  bool may_dead_letter = true;  // false if the command asked to be run again later
};

class ChunkHandler {
 public:
  ChunkHandler() = default;
  ChunkHandler(const ChunkHandler&) = delete;
  ChunkHandler& operator=(const ChunkHandler&) = delete;
  virtual ~ChunkHandler() = default;

  // The chunk is committed if this returns nullopt. An exception ends the job.
  [[nodiscard]] virtual std::optional<ChunkFailure> handle(const Chunk& chunk) = 0;
  virtual void on_committed(const Chunk& /*chunk*/) {}
  // Called while the partition is still owned.
  virtual void on_release(const PartitionLog& /*log*/) {}
};

// Durably stores the dead letter for a chunk of one record, unless its topic refuses it.
using DeadLetterWriter = std::function<std::optional<Refusal>(const Chunk&, const Record&)>;

// `sink` must outlive the writer.
[[nodiscard]] DeadLetterWriter dead_letters_to(Sink& sink);

struct ChunkOptions {
  std::int64_t records = 1000;  // the most in one chunk
  Duration wait{};              // for a chunk to fill
  std::int64_t retries = 0;
  DeadLetterWriter dead_letters;
};

// Hands the partitions' chunks to `handler`, round-robin, and commits each that succeeds. A chunk
// that fails is retried. If it still fails and dead letters are wanted, its records are handled
// one at a time, and those that fail are dead-lettered.
[[nodiscard]] std::unique_ptr<Delivery> deliver_in_chunks(ChunkHandler& handler,
                                                          const ChunkOptions& options);

}  // namespace bark
