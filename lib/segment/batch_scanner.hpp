#pragma once

#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "fs/file.hpp"
#include "record/batch_view.hpp"

namespace bark {

// How a scan ended. `partial` is a file that stops inside a batch, which alone does not tell a
// writer at work from a dead one or from damage.
enum class ScanEnd { clean, partial, invalid };

// The CRC leaves out a batch's offset and leader epoch, so they are held to a rule.
enum class OffsetRule {
  dense,      // ours: each batch starts where the last one ended, and has leader epoch 0
  ascending,  // a broker's: there may be gaps
};

// A place in a segment's file, for messages.
struct BatchLocation {
  Path file;
  FilePosition position;
  Offset offset;  // the first that is in doubt, if the place is damaged
};

// The ErrorKind::damaged that names the file, the byte and the offset.
[[nodiscard]] Error damage_at(const BatchLocation& location, std::string_view problem);
// The same for a failure to decode the batch there. Other kinds of fault keep their kind.
[[nodiscard]] Error located(const Error& error, const BatchLocation& location);

// Reads the batches of one file in order, in bulk, and checks each. It takes no lock, so a writer
// may be at work on the file. `file` must outlive it. Use from one thread.
class BatchScanner {
 public:
  // The batch at `start` should have the base offset `first`.
  BatchScanner(const File& file, FilePosition start, Offset first,
               OffsetRule rule = OffsetRule::dense);

  // The next valid batch, which lasts until the next call, or nothing: then end() says why, and a
  // later call looks at the file again. A failed read throws.
  [[nodiscard]] std::optional<BatchView> next();
  [[nodiscard]] ScanEnd end() const { return end_; }
  // Why the scan did not end cleanly, as a clause such as "the batch fails its CRC".
  [[nodiscard]] std::string_view problem() const { return problem_; }

  // Where the valid batches so far end.
  [[nodiscard]] FilePosition position() const { return position_; }
  [[nodiscard]] Offset offset() const { return offset_; }
  [[nodiscard]] BatchLocation location() const { return {file_->path(), position_, offset_}; }
  [[nodiscard]] BatchLocation place() const { return location(); }  // OLD
  // Of the batch that next() has just given.
  [[nodiscard]] BatchLocation place_of(BatchView batch) const;

  // Drops what was read ahead: it may be of an append that was unfinished then.
  void forget_read_ahead();

 private:
  [[nodiscard]] std::string_view unread() const { return buffer_.view().substr(consumed_); }
  [[nodiscard]] bool fill(std::size_t bytes);
  [[nodiscard]] std::string_view header_problem(BatchView header) const;
  [[nodiscard]] bool check_large_batch(BatchView header);
  std::nullopt_t stop(ScanEnd end, std::string_view problem);

  const File* file_;
  FilePosition position_;
  Offset offset_;
  OffsetRule rule_;
  Buffer buffer_;
  std::size_t consumed_ = 0;
  std::size_t read_ahead_;
  ScanEnd end_ = ScanEnd::clean;
  std::string_view problem_;
};

}  // namespace bark
