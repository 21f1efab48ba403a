#include "audit/each_record.hpp"
#include "inspect/inspect.hpp"

namespace bark {
namespace {

constexpr std::array segment_columns{Column{"", "topic"},
                                     Column{"PARTITION", "partition"},
                                     Column{"FILE", ""},
                                     Column{"", "file"},
                                     Column{"", "base_offset"},
                                     Column{"END", "end_offset"},
                                     Column{"RECORDS", "records"},
                                     Column{"", "tombstones"},
                                     Column{"SIZE", "bytes"},
                                     Column{"STATE", "state"},
                                     Column{"", "oldest_timestamp"},
                                     Column{"NEWEST", "newest_timestamp", 1},
                                     Column{"", "modified"}};

constexpr std::array batch_columns{Column{"", "topic"},
                                   Column{"PARTITION", "partition"},
                                   Column{"SEGMENT", ""},
                                   Column{"", "file"},
                                   Column{"BYTE", "position"},
                                   Column{"SIZE", "bytes"},
                                   Column{"BASE", "base_offset"},
                                   Column{"LAST", "last_offset"},
                                   Column{"RECORDS", "records"},
                                   Column{"CODEC", "codec", 1},
                                   Column{"CRC", "", 2},
                                   Column{"", "crc"},
                                   Column{"", "magic"},
                                   Column{"EPOCH", "leader_epoch", 3},
                                   Column{"", "tstype"},
                                   Column{"", "base_timestamp"},
                                   Column{"NEWEST", "max_timestamp", 4},
                                   Column{"", "producer_id"},
                                   Column{"", "producer_epoch"},
                                   Column{"", "base_sequence"},
                                   Column{"", "transactional"},
                                   Column{"", "control"},
                                   Column{"", "delete_horizon"},
                                   Column{"", "transaction"},
                                   Column{"NOTES", ""}};

constexpr std::array record_columns{
    Column{"", "topic"},        Column{"PARTITION", "partition"},
    Column{"OFFSET", "offset"}, Column{"SEGMENT", "", 2},
    Column{"", "file"},         Column{"BYTE", "position", 2},
    Column{"", "tstype"},       Column{"TIME", "ts", 4},
    Column{"", "key_bytes"},    Column{"SIZE", "value_bytes", 3},
    Column{"", "key"},          Column{"KEY", ""},
    Column{"", "headers"},      Column{"HEADERS", "", 1},
    Column{"", "payload"},      Column{.title = "VALUE", .may_truncate = true},
    Column{"", "transaction"},  Column{"", "control"}};

std::string_view timestamp_word(TimestampType type) {
  return type == TimestampType::create ? "create" : "logappend";
}

// A segment is shown by its base offset, which is its name without the leading zeros.
Cell segment_cell(const Path& file) { return offset_in_name(file.name()); }

Cell size_cell(const NullableBytes& bytes) { return bytes ? Cell(bytes->size()) : Cell(); }
Cell bytes_cell(const NullableBytes& bytes) { return bytes ? Cell::bytes(*bytes) : Cell(); }

Cell shortened_cell(const NullableBytes& bytes, std::size_t max_size) {
  if (!bytes || bytes->size() <= max_size) return bytes_cell(bytes);
  return Cell::bytes(std::string(bytes->substr(0, max_size - 3)) + "...");
}

Cell transaction_cell(BatchFate fate) {
  if (fate == BatchFate::committed) return "committed";
  if (fate == BatchFate::aborted) return "aborted";
  return fate == BatchFate::open ? "open" : Cell();
}

// The value as text, with a tag in brackets if consumers do not see the record.
Cell shown_value_cell(const Record& record, BatchFate fate) {
  if (fate == BatchFate::control) return format("[control: {}]", control_type(record));
  Cell value = shortened_cell(record.value, 60);
  if (fate != BatchFate::aborted && fate != BatchFate::open) return value;
  return format("[{}] {}", transaction_cell(fate).text(), value.text());
}

// Lists the batch header's seldom used fields that differ from their defaults.
std::string batch_notes(BatchView batch, BatchFate fate) {
  std::string notes;
  if (batch.is_control()) {
    notes += " control";
  } else if (batch.is_transactional()) {
    notes += " transaction=" + transaction_cell(fate).text();
  }
  const ProducerStamp producer = batch.producer();
  if (producer.id != -1) {
    notes +=
        format(" producer={}/{} sequence={}", producer.id, producer.epoch, producer.base_sequence);
  }
  if (batch.timestamp_type() == TimestampType::log_append) notes += " logappend";
  if (const auto horizon = batch.delete_horizon()) notes += " horizon=" + Cell(*horizon).text();
  return notes.empty() ? notes : notes.substr(1);
}

Row batch_row(const PartitionLog& log, BatchView batch, const BatchLocation& location,
              BatchFate fate) {
  const ProducerStamp producer = batch.producer();
  return {log.topic(),
          log.id(),
          segment_cell(location.file),
          location.file.native(),
          location.position,
          batch.bytes().size(),
          batch.base_offset(),
          batch.end_offset() - 1,
          batch.record_count(),
          batch.codec() <= Codec::zstd ? name_of(batch.codec()) : "unknown",
          format("{:08x}", batch.crc()),
          batch.crc(),
          batch.magic(),
          batch.leader_epoch(),
          timestamp_word(batch.timestamp_type()),
          batch.base_timestamp(),
          batch.max_timestamp().value < 0 ? Cell() : batch.max_timestamp(),
          producer.id,
          producer.epoch,
          producer.base_sequence,
          batch.is_transactional(),
          batch.is_control(),
          batch.delete_horizon(),
          transaction_cell(fate),
          batch_notes(batch, fate)};
}

// Formats headers as a=1,b, and only as much of them as the column shows.
Cell shown_headers_cell(Headers headers) {
  constexpr std::size_t max_size = 60;
  std::string text;
  std::string_view separator;
  for (const Header& header : headers) {
    if (text.size() > max_size) break;
    text += format("{}{}{}{}", std::exchange(separator, ","), header.name.substr(0, max_size + 1),
                   header.value ? "=" : "", header.value.value_or("").substr(0, max_size + 1));
  }
  return text.empty() ? Cell() : shortened_cell(text, max_size);
}

Cell header_list_cell(const PartitionLog& log, const Record& record) {
  constexpr std::size_t max_headers =
      1'000'000;  // each takes some 400 bytes while its row is printed
  Cell::Array headers;
  for (const Header& header : record.headers) {
    if (headers.size() == max_headers) {
      fail(ErrorKind::failure,
           "offset {} of {} has over {} headers, the most that --records --json lists; 'bark "
           "replay -J' prints them all",
           record.offset, log.describe(), max_headers);
    }
    headers.push_back(
        Cell::object({{"name", Cell::bytes(header.name)}, {"value", bytes_cell(header.value)}}));
  }
  return Cell::array(std::move(headers));
}

Row record_row(const PartitionLog& log, const Record& record, const BatchLocation& location,
               BatchFate fate, Form form) {
  const bool is_json = form == Form::json;  // the whole of a large record is copied only for JSON
  // An initializer list would copy the large cells again.
  std::array<Cell, record_columns.size()> cells{
      log.topic(),
      log.id(),
      record.offset,
      segment_cell(location.file),
      location.file.native(),
      location.position,
      timestamp_word(record.timestamp_type),
      record.timestamp,
      size_cell(record.key),
      size_cell(record.value),
      is_json ? bytes_cell(record.key) : Cell(),
      fate == BatchFate::control ? Cell() : shortened_cell(record.key, 24),
      is_json ? header_list_cell(log, record) : Cell(),
      shown_headers_cell(record.headers),
      is_json ? bytes_cell(record.value) : Cell(),
      shown_value_cell(record, fate),
      transaction_cell(fate),
      fate == BatchFate::control ? Cell(control_type(record)) : Cell()};
  return {std::move_iterator(cells.begin()), std::move_iterator(cells.end())};
}

}  // namespace

void print_segments(const TopicView& topic, const InspectScope& scope, Form form,
                    CommandContext& context) {
  Table table(context, form, segment_columns);
  scope.for_each(topic, [&](PartitionView& view, OffsetRange range) {
    view.for_each_segment(range, [&](const SegmentFacts& segment) {
      const std::string_view closed = segment.archived ? "archived" : "closed";
      table.add({topic.name, view.log().id(), segment.file.name(), segment.file.native(),
                 segment.offsets.begin, segment.offsets.end, segment.tally.records,
                 segment.tally.tombstones, Cell::size(segment.bytes),
                 segment.active ? "active" : closed, oldest_cell(segment.tally.times),
                 newest_cell(segment.tally.times), segment.modified});
    });
  });
  table.finish();
}

void print_batches(const TopicView& topic, const InspectScope& scope, Form form,
                   CommandContext& context) {
  Table table(context, form, batch_columns);
  scope.for_each(topic, [&](PartitionView& view, OffsetRange range) {
    view.for_each_batch(range, [&](BatchView batch, const BatchCursor& cursor, BatchFate fate) {
      table.add(batch_row(view.log(), batch, cursor.location_of(batch), fate));
    });
  });
  table.finish();
}

void print_record_list(const TopicView& topic, const InspectScope& scope, Form form,
                       CommandContext& context) {
  Table table(context, form, record_columns);
  RecordDecoder decoder;
  scope.for_each(topic, [&](PartitionView& view, OffsetRange range) {
    view.for_each_batch(range, [&](BatchView batch, const BatchCursor& cursor, BatchFate fate) {
      const BatchLocation location = cursor.location_of(batch);
      for_each_record(decoder, batch, cursor, [&](const Record& record) {
        if (range.contains(record.offset))
          table.add(record_row(view.log(), record, location, fate, form));
      });
    });
  });
  table.finish();
}

}  // namespace bark
