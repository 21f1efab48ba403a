#include "segment/salvage.hpp"

#include "base/limits.hpp"
#include "record/record_decoder.hpp"

namespace bark {
namespace {

constexpr std::int64_t batch_header_bytes = batch_layout::records;
// Every batch that Bark stores has these bytes in its header: leader epoch 0 and magic 2.
constexpr std::string_view batch_signature{"\0\0\0\0\2", 5};

// Finds the first valid batch after a bad one. A record's value may itself contain batches, so the
// bad batch's header is tried first, and its bytes are searched only as a last resort.
class ResyncSearch {
 public:
  ResyncSearch(const ByteSource& file, const BatchScanner& stopped, SegmentEnd end)
      : file_(file),
        bad_{stopped.position(), stopped.offset()},
        end_(end),
        header_(header_at(bad_.position)) {}

  [[nodiscard]] SegmentPoint find() const {
    if (header_.empty()) return at_end();
    if (const std::optional<SegmentPoint> point = after_hole()) return *point;
    const FilePosition stated = bad_.position + BatchView(header_).stated_size();
    if (stated == end_.position) return at_end();
    if (const auto point = stated > bad_.position ? batch_at(stated) : std::nullopt) return *point;
    return search();
  }

 private:
  [[nodiscard]] std::string header_at(FilePosition position) const {
    if (end_.position - position < batch_header_bytes) return {};
    std::string header = file_.read_at(position, batch_header_bytes);
    return std::ssize(header) == batch_header_bytes ? header : std::string();
  }

  [[nodiscard]] std::optional<SegmentPoint> batch_at(FilePosition position) const {
    const std::string bytes = header_at(position);
    if (bytes.empty()) return std::nullopt;
    const BatchView header(bytes);
    const Offset base = header.base_offset();
    const Offset limit =
        end_.known == EndKnown::exactly ? end_.offset : bad_.offset + max_offset_span;
    const bool fits = base >= bad_.offset && base < limit && header.end_offset() <= limit &&
                      header.stated_size() <= end_.position - position;
    if (!fits || !BatchScanner(file_, position, base).next()) return std::nullopt;
    return SegmentPoint{position, base};
  }

  // Detects that whole batches are missing. A flipped bit in the base offset, which no CRC covers,
  // looks the same, so this also checks that the next batch continues from this one.
  [[nodiscard]] std::optional<SegmentPoint> after_hole() const {
    const BatchView header(header_);
    const std::optional<SegmentPoint> point = batch_at(bad_.position);
    if (!point || point->offset == bad_.offset) return std::nullopt;
    const std::string next = header_at(bad_.position + header.stated_size());
    const Offset goes_on_at = next.empty() ? end_.offset : BatchView(next).base_offset();
    return goes_on_at == header.end_offset() ? point : std::nullopt;
  }

  // Searches byte by byte. If only the length is wrong, the CRC shows where the batch really ends.
  [[nodiscard]] SegmentPoint search() const {
    const BatchView header(header_);
    const bool has_crc = header.base_offset() == bad_.offset && header.magic() == 2;
    std::optional<SegmentPoint> first;
    std::uint32_t crc = 0;
    FilePosition summed = bad_.position + batch_layout::attributes;
    const auto crc_holds_at = [&](FilePosition position) {
      if (summed < position) crc = crc32c_of(file_, {summed, position}, crc).value_or(0);
      summed = std::max(summed, position);
      return crc == header.crc();
    };
    const FilePosition horizon = std::min(end_.position, bad_.position + max_batch_bytes);
    for (FilePosition at = next_signature(bad_.position + 1); at < end_.position;
         at = next_signature(at + 1)) {
      if (has_crc && crc_holds_at(at)) {
        if (const std::optional<SegmentPoint> point = batch_at(at)) return *point;
      }
      if (!first) first = batch_at(at);
      if (first && (!has_crc || at > horizon)) return *first;
    }
    return first && !crc_holds_at(end_.position) ? *first : at_end();
  }

  // Returns the first position from `from` on where a batch might start, or else the end.
  [[nodiscard]] FilePosition next_signature(FilePosition from) const {
    for (std::int64_t size = 4 * kib; from < end_.position; size = std::min(size * 4, mib)) {
      const std::string piece =
          file_.read_at(from + batch_layout::leader_epoch, size + batch_signature.size());
      const std::size_t found = piece.find(batch_signature);
      if (found != std::string::npos) return from + static_cast<std::int64_t>(found);
      from = from + size;
    }
    return end_.position;
  }

  // If the end offset is not known exactly, the bad batch's header may show that it was higher.
  [[nodiscard]] SegmentPoint at_end() const {
    Offset offset = std::max(end_.offset, bad_.offset);
    if (end_.known == EndKnown::at_least && !header_.empty()) {
      const BatchView header(header_);
      const bool plausible = header.base_offset() == bad_.offset || header.magic() == 2;
      if (plausible) offset = std::max(offset, bad_.offset + header.last_offset_delta() + 1);
    }
    return {end_.position, offset};
  }

  const ByteSource& file_;
  SegmentPoint bad_;
  SegmentEnd end_;
  std::string header_;  // of the bad batch; empty if it is incomplete
};

}  // namespace

Offset salvage(const ByteSource& file, const SegmentPoint& start, SegmentEnd end,
               const SalvageVisitor& visit) {
  end.position = std::min(end.position, file.end());
  BatchScanner scanner(file, start.position, start.offset);
  RecordDecoder decoder;
  while (scanner.position() < end.position) {
    const SegmentPoint here{scanner.position(), scanner.offset()};
    const std::optional<BatchView> batch = scanner.next();
    if (!batch) {
      const SegmentPoint next = ResyncSearch(file, scanner, end).find();
      const std::string_view problem =
          scanner.end() == ScanEnd::clean ? "the file has shrunk" : scanner.problem();
      visit.damage(
          {{here.position, next.position}, {here.offset, next.offset}, std::string(problem)});
      scanner = BatchScanner(file, next.position, next.offset);
      continue;
    }
    if (end.known == EndKnown::exactly && batch->end_offset() > end.offset) {
      visit.damage({{here.position, end.position},
                    {here.offset, end.offset},
                    "the batch runs into the next segment's offsets"});
      return end.offset;
    }
    Tally tally;
    try {
      tally = decoder.tally(*batch);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged) throw located(error, scanner.location_of(*batch));
      visit.damage({{here.position, scanner.position()},
                    {here.offset, scanner.offset()},
                    format("the batch cannot be decoded: {}", error.what())});
      continue;
    }
    visit.batch(*batch, tally);
  }
  if (scanner.offset() >= end.offset) return scanner.offset();
  visit.damage({{scanner.position(), scanner.position()},
                {scanner.offset(), end.offset},
                "the file ends here, and no segment holds these offsets"});
  return end.offset;
}

}  // namespace bark
