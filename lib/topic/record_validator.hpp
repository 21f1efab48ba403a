#pragma once

#include <optional>
#include <string>

#include "record/batch_view.hpp"
#include "schema/schema.hpp"
#include "topic/topic.hpp"

namespace bark {

struct RecordViolation {
  Offset offset;
  std::string reason;  // as Schema::violation() words it
};

// Checks records against a topic's schema. A tombstone always passes. Safe from any thread.
class RecordValidator {
 public:
  // With no schema, every record passes.
  RecordValidator() = default;
  explicit RecordValidator(Schema schema) : schema_(std::move(schema)) {}
  // Uses the topic's newest schema, if it has one.
  explicit RecordValidator(const Topic& topic);

  [[nodiscard]] const std::optional<Schema>& schema() const { return schema_; }
  [[nodiscard]] std::optional<RecordViolation> first_violation(Records records) const;
  // Decodes the batch only if there is a schema.
  [[nodiscard]] std::optional<RecordViolation> first_violation(BatchView batch) const;

 private:
  std::optional<Schema> schema_;
};

}  // namespace bark
