#include "jobs/produce/once_tracker.hpp"

#include "base/units.hpp"
#include "codec/digest.hpp"
#include "group/offsets/journal_recovery.hpp"
#include "journal/once_ids.hpp"
#include "record/field.hpp"

namespace bark {
namespace {

constexpr std::size_t summed_at_once = 32 * kib;

File lock_id(const InputPosition& position, std::string_view id) {
  const Topic& topic = position.topic();
  topic.prepare_to_write();
  const Duration timeout = topic.context().lock_timeout;
  if (std::optional<File> lock = position.try_lock(timeout)) return std::move(*lock);
  throw Error(ErrorCode::lock_timed_out,
              format("another process is still storing {} in {} after {}", quote(id),
                     quote(topic.name()), format_duration(timeout)) +
                  hint(Hint::lock_timed_out));
}

}  // namespace

OnceTracker::OnceTracker(const Topic& topic, std::string id)
    : id_(std::move(id)), position_(position_of_id(topic, id_)), lock_(lock_id(position_, id_)) {
  const auto is_for_this_id = [&](const Manifest& manifest) {
    return std::ranges::any_of(manifest.inputs, [&](const InputUpdate& input) {
      return input.topic.id == topic.id() && input.name == position_.name();
    });
  };
  finish_entries(topic.directory(), is_for_this_id, IfRunning::wait);
  stored_ = load_unless_expired(position_).value_or("");
  WireReader{stored_}(stored_items_);
}

void OnceTracker::add_field(const NullableBytes& field) {
  const std::size_t size = field ? field->size() : 0;
  if (size < summed_at_once) {
    return unsummed_.end_at(put_field(unsummed_.room(max_varint_bytes + size), field));
  }
  unsummed_.end_at(put_varint(unsummed_.room(max_varint_bytes), std::ssize(*field)));
  checksum_ = crc64(*field, crc64(unsummed_.view(), checksum_));
  unsummed_.clear();
}

void OnceTracker::pass(const Record& record, std::string_view topic) {
  const bool is_bare = topic.empty() && record.headers.empty() && record.partition == any_partition;
  unsummed_.append(is_bare ? 'r' : 'R');
  add_field(record.key);
  add_field(record.value);
  if (!is_bare) {
    add_field(topic);
    add_field(record.headers.encoded());
    unsummed_.end_at(put_varint(unsummed_.room(max_varint_bytes), record.partition));
  }
  count_item();
}

void OnceTracker::pass(const BadLine& bad) {
  unsummed_.append('b');
  add_field(bad.bytes);
  count_item();
}

void OnceTracker::count_item() {
  if (unsummed_.size() >= summed_at_once) {
    checksum_ = crc64(unsummed_.view(), checksum_);
    unsummed_.clear();
  }
  if (++items_ != stored_items_ || encode_position() == stored_) return;
  throw Error(
      ErrorKind::conflict,
      format("the input differs from the {} that {} has under {}; nothing was stored",
             format_count(stored_items_, "record"), quote(position_.topic().name()), quote(id_)) +
          hint(Hint::once_differs));
}

void OnceTracker::begin_add(Records records, std::span<const Piece> /*pieces*/,
                            std::string_view topic) {
  adding_ = records;
  adding_topic_ = topic;
}

void OnceTracker::pass_added(std::size_t end) {
  for (; passed_ < end; ++passed_) pass(adding_[passed_], adding_topic_);
}

void OnceTracker::end_add(std::size_t accepted) {
  pass_added(accepted);
  passed_ = 0;
}

std::vector<NamedPosition> OnceTracker::positions_before(std::size_t index) {
  pass_added(index);
  return {{position_.name(), encode_position()}};
}

// The checksum is hashed, because a CRC alone would give away a short record that has been erased.
std::string OnceTracker::encode_position() {
  constexpr std::size_t digits = 32;
  WireWriter summed;
  summed(id_, crc64(unsummed_.view(), checksum_));
  WireWriter wire;
  wire(items_, sha256(summed.bytes()).substr(0, digits));
  return wire.bytes();
}

void OnceTracker::check_complete() const {
  if (!is_skipping()) return;
  throw Error(ErrorKind::conflict,
              format("the input has {}, and {} has {} under {}; nothing was stored",
                     format_count(items_, "record"), quote(position_.topic().name()), stored_items_,
                     quote(id_)) +
                  hint(Hint::once_differs));
}

void OnceTracker::touch() try {
  const std::optional<InputPosition::Stored> now = position_.load();
  if (stored_items_ > 0 && (!now || now->value == stored_)) position_.save(stored_);
} catch (const Error& error) {
  if (!error.is_disk_full()) throw;
}

}  // namespace bark
