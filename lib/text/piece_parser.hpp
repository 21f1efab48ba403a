#pragma once

#include <span>
#include <vector>

#include "text/framer.hpp"
#include "text/input_envelope.hpp"
#include "text/input_options.hpp"

namespace bark {

// Whether pieces are JSON that was framed by its brackets, and is to be put on one line.
enum class Spacing { keep, minify };

// Makes a record of each piece of input: finds its key, value, time and headers.
class PieceParser {
 public:
  // `options` and `warnings` must outlive it. Without the latter it gives no warning.
  explicit PieceParser(const InputOptions& options, InputWarnings* warnings = nullptr);

  // As for InputParser.
  void set_modified(Timestamp time) { modified_ = time; }
  // Whether each piece is taken as a value, without a look inside.
  [[nodiscard]] bool is_plain() const;

  struct Parsed {
    Records records;  // of the first pieces. They last as long as those, and until the next call
    std::optional<BadLine> bad;  // the piece after them
  };
  [[nodiscard]] Parsed parse(std::span<const Piece> pieces, Spacing spacing, Timestamp now);

  // A keyless record whose value is these bytes, with the headers and time of the options.
  [[nodiscard]] Record verbatim(std::string_view bytes, Timestamp now) const;

 private:
  [[nodiscard]] MaybeFlaw parse_one(std::string_view bytes, Spacing spacing, Record& record);
  [[nodiscard]] MaybeFlaw minify(std::string_view& bytes);
  [[nodiscard]] MaybeFlaw open_envelope(std::string_view bytes, Record& record);
  [[nodiscard]] MaybeFlaw split_off_key(std::string_view bytes, Record& record);
  [[nodiscard]] MaybeFlaw find_field(const FieldPath& path, std::string_view value,
                                     JsonValue& field) const;
  [[nodiscard]] MaybeFlaw take_key(const FieldPath& path, std::string_view value, Record& record);
  [[nodiscard]] MaybeFlaw take_time(const FieldPath& path, std::string_view value, Record& record);

  const InputOptions& options_;
  InputWarnings* warnings_;
  std::optional<Timestamp> modified_;
  HeadersBuilder given_headers_;
  Record blank_;  // all that the options say of every record
  std::vector<Record> records_;
  RecordStore store_;  // the bytes of records_ that are not in the pieces
  EnvelopeParser envelopes_;
  HeadersBuilder joined_headers_;
  Buffer scratch_;
};

}  // namespace bark
