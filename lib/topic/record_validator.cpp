#include "topic/record_validator.hpp"

#include "record/record_decoder.hpp"

namespace bark {

RecordValidator::RecordValidator(const Topic& topic) {
  if (topic.schema_version() > 0) schema_ = Schema::load(topic.schema_text(topic.schema_version()));
}

std::optional<RecordViolation> RecordValidator::first_violation(Records records) const {
  if (!schema_) return std::nullopt;
  for (const Record& record : records) {
    if (!record.value) continue;
    if (auto reason = schema_->violation(*record.value)) {
      return RecordViolation{record.offset, std::move(*reason)};
    }
  }
  return std::nullopt;
}

std::optional<RecordViolation> RecordValidator::first_violation(BatchView batch) const {
  if (!schema_) return std::nullopt;
  RecordDecoder decoder;
  decoder.start(batch);
  for (Records records = decoder.next(); !records.empty(); records = decoder.next()) {
    if (auto violation = first_violation(records)) return violation;
  }
  return std::nullopt;
}

}  // namespace bark
