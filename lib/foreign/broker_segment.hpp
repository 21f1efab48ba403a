#pragma once

#include <optional>
#include <string_view>

#include "segment/batch_scanner.hpp"

namespace bark {

struct BrokerSegmentName {
  Offset base;
  Path log;  // may end in .log.swap

  // `suffix` is the kind of index, such as ".index".
  [[nodiscard]] Path index_path(std::string_view suffix) const;
};

// One of a broker's .log files, open for reading. It keeps reading the same file if the broker
// replaces that. Do not move it while one of its scanners is in use.
class BrokerSegment {
 public:
  // Returns nullopt if the file does not exist.
  [[nodiscard]] static std::optional<BrokerSegment> open(const BrokerSegmentName& name);

  [[nodiscard]] const BrokerSegmentName& name() const { return name_; }
  [[nodiscard]] const File& file() const { return file_; }

  [[nodiscard]] BatchScanner scan_from(FilePosition position) const;
  // Starts at or before the batch that holds `offset`, and close to it if the .index is valid.
  [[nodiscard]] BatchScanner scan_near(Offset offset) const;
  // Returns a scanner that has stopped after the last valid batch.
  [[nodiscard]] BatchScanner scan_to_end() const;
  // Returns an offset below which all records are older than `time`. That is the base offset if
  // the .timeindex has no entry that the log confirms.
  [[nodiscard]] Offset skip_before_time(Timestamp time) const;

  // Whether `position` is in the unwritten part of a preallocated file.
  [[nodiscard]] bool has_zeros_at(FilePosition position) const;
  // Whether the bytes at `position` look like a batch whose base offset is in `offsets`.
  [[nodiscard]] bool batch_starts_within(FilePosition position, OffsetRange offsets) const;
  // Searches byte by byte for the next valid batch, to resume after damage.
  [[nodiscard]] std::optional<FilePosition> find_batch_after(FilePosition position) const;
  // Throws if a valid message of format v0 or v1 starts at `position`.
  void throw_if_old_format(FilePosition position) const;

 private:
  BrokerSegment(BrokerSegmentName name, File file)
      : name_(std::move(name)), file_(std::move(file)) {}
  [[nodiscard]] std::optional<File> open_index(std::string_view suffix) const;

  BrokerSegmentName name_;
  File file_;
};

}  // namespace bark
