#include "partition/end_checkpoint.hpp"

#include "base/time.hpp"
#include "base/wire.hpp"
#include "partition/slots.hpp"

namespace bark {
namespace {

constexpr FrameKind head_kind{"HEAD", 1};

template <class Wire, class AnyHead, class Flag, class Failure>
void wire_head(Wire& wire, AnyHead& head, Flag& sync_failed, Failure& failure) {
  wire(head.topic_id, head.boot_id, head.segment, head.segment_started);
  for (auto* mark : {&head.written, &head.synced}) {
    wire_point(wire, mark->end);
    wire(mark->rows, mark->stretch_start, mark->stretch_times.least, mark->stretch_times.greatest);
  }
  wire(sync_failed, failure.segment, failure.position, head.setbacks, head.deleted);
}

}  // namespace

void EndCheckpoint::begin_segment(Offset base) {
  segment = base;
  segment_started = wall_time();
  written = synced = SegmentProgress::empty(base);
}

std::optional<EndCheckpoint> read_head(const File& file) {
  const std::optional<SlotValue> slot = read_slots(file, head_kind);
  if (!slot) return std::nullopt;
  EndCheckpoint head{.sequence = slot->sequence};
  bool sync_failed = false;
  FailedSync failure;
  WireReader wire(slot->payload);
  wire_head(wire, head, sync_failed, failure);
  if (!wire.ok()) return std::nullopt;
  if (sync_failed) head.failed_sync = failure;
  return head;
}

void write_head(File& file, EndCheckpoint& head) {
  const bool sync_failed = head.failed_sync.has_value();
  const FailedSync failure = head.failed_sync.value_or(FailedSync{});
  WireWriter wire;
  wire_head(wire, head, sync_failed, failure);
  write_slot(file, head_kind, {head.sequence + 1, wire.bytes()});
  ++head.sequence;
}

void write_head_durably(File& file, EndCheckpoint& head) {
  write_head(file, head);
  write_head(file, head);
  file.sync();
}

}  // namespace bark
