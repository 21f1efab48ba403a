#include "append/record_gate.hpp"

#include "base/time.hpp"
#include "record/dead_letter_header.hpp"
#include "record/dead_letter_size.hpp"

namespace bark {

RecordGate::RecordGate(Topic topic, const SinkOptions& options)
    : topic_(std::move(topic)), fixed_partition_(options.partition), chosen_codec_(options.codec) {
  if (fixed_partition_ >= topic_.partitions()) {
    throw no_such_partition(topic_.name(), *fixed_partition_, topic_.partitions());
  }
  take_up_settings();
}

BatchOptions RecordGate::batch_options() const {
  BatchOptions options{.codec = chosen_codec_ ? *chosen_codec_ : topic_.settings().codec()};
  if (topic_.settings().timestamp_type() == TimestampType::log_append) {
    options.log_append_time = wall_time();
  }
  return options;
}

bool RecordGate::refresh() {
  if (!topic_.refresh()) return false;
  take_up_settings();
  return true;
}

void RecordGate::take_up_settings() {
  const Settings& settings = topic_.settings();
  topic_.prepare_to_write();
  if (const std::string_view source = settings.get("mirror.source"); !source.empty()) {
    throw Error(
        ErrorCode::read_only,
        format("cannot write to {}: it is a mirror of {}", quote(topic_.name()), quote(source)) +
            hint(Hint::topic_is_a_mirror, topic_.name(), topic_.directory().path()));
  }
  if (topic_.schema_version() > 0) {
    schema_ = Schema::load(topic_.schema_text(topic_.schema_version()));
  }
  limits_ = {static_cast<std::size_t>(settings.size("max.message.bytes")), schema_.has_value()};
  const std::optional<Duration> retention = settings.age_limit("retention.ms");
  const bool watch = retention && settings.expires() && !warned_of_expiry_ &&
                     settings.timestamp_type() == TimestampType::create;
  // Less a moment, so that a record read just before now is not taken for an old one.
  constexpr std::int64_t slack_ms = 1000;
  expired_before_ = watch ? wall_time() - retention->count() - slack_ms : Timestamp::min();
}

bool RecordGate::examine(const Record& record) {
  refusal_.clear();
  if (!fits_message_limit(record, limits_.record_bytes)) {
    refusal_ = format("the record has {} bytes, and max.message.bytes of {} is {}", record.size(),
                      quote(topic_.name()), limits_.record_bytes);
  } else if (!fixed_partition_ && record.partition >= topic_.partitions()) {
    refusal_ = no_such_partition(topic_.name(), record.partition, topic_.partitions()).what();
  } else if (schema_ && record.value) {
    if (const std::optional<std::string> violation = schema_->violation(*record.value)) {
      refusal_ =
          format("the value does not meet the schema of {}: {}", quote(topic_.name()), *violation);
    }
  }
  if (!refusal_.empty()) return false;
  if (record.timestamp < expired_before_ && !is_dead_letter(record)) {
    topic_.directory().reporter().warn(
        format("the timestamp {} is older than the {} of retention.ms in {}, so its record may be "
               "dropped at once",
               format_time(record.timestamp), topic_.settings().spelled_out("retention.ms"),
               quote(topic_.name())));
    warned_of_expiry_ = true;
    expired_before_ = Timestamp::min();
  }
  return true;
}

}  // namespace bark
