#pragma once

#include <optional>
#include <string_view>

#include "segment/batch_scanner.hpp"

namespace bark {

struct BrokerSegmentName {
  Offset base;
  Path log;  // may end in .log.swap

  // The index that goes with it, such as ".index".
  [[nodiscard]] Path beside(std::string_view suffix) const;
};

// One .log file of a broker, open for reading. It stays as it is if the file is replaced, and it
// must stay where it is while a scanner of it is in use.
class BrokerSegment {
 public:
  // Nothing if there is no such file.
  [[nodiscard]] static std::optional<BrokerSegment> open(const BrokerSegmentName& name);

  [[nodiscard]] const BrokerSegmentName& name() const { return name_; }
  [[nodiscard]] const File& file() const { return file_; }

  [[nodiscard]] BatchScanner scan_from(FilePosition position) const;
  // Starts at or before the batch that holds `offset`, and near it if the .index is sound.
  [[nodiscard]] BatchScanner scan_near(Offset offset) const;
  // Has passed all the valid batches that follow the last sound entry of the .index.
  [[nodiscard]] BatchScanner scan_to_end() const;
  // Every record of the segment below this is earlier than `time`. The base, if the .timeindex
  // tells nothing that the log bears out.
  [[nodiscard]] Offset end_of_earlier(Timestamp time) const;

  // Where a preallocated file has not been written yet.
  [[nodiscard]] bool has_zeros_at(FilePosition position) const;
  // Whether what stands there looks like a batch whose base offset is in `offsets`.
  [[nodiscard]] bool starts_within(FilePosition position, OffsetRange offsets) const;
  // The first valid batch that starts after `position`, for going on past damage.
  [[nodiscard]] std::optional<FilePosition> batch_after(FilePosition position) const;
  // Throws, and names the format, if a valid message of magic 0 or 1 starts there.
  void refuse_old_format(FilePosition position) const;

 private:
  BrokerSegment(BrokerSegmentName name, File file)
      : name_(std::move(name)), file_(std::move(file)) {}
  [[nodiscard]] std::optional<File> open_index(std::string_view suffix) const;

  BrokerSegmentName name_;
  File file_;
};

}  // namespace bark
