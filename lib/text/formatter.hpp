#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "record/record.hpp"
#include "text/display.hpp"
#include "text/output_envelope.hpp"
#include "text/output_template.hpp"

namespace bark {

// At most one of the first three may be set. With none, the output is plain: only the values.
struct FormatOptions {
  std::optional<std::string> key_delimiter;  // prints the key, these bytes and the value
  std::optional<PayloadForm> envelope;       // prints a JSON envelope
  std::optional<std::string> pattern;        // the text of an OutputTemplate
  // These bytes follow each record. The default is a newline, or nothing after a pattern.
  std::optional<std::string> delimiter;
  Display display = Display::bytes;
};

// Formats records for output. Thread-safe.
class Formatter {
 public:
  // Throws a usage error for a malformed pattern.
  explicit Formatter(FormatOptions options);

  // Plain output skips tombstones, and every other form shows them.
  [[nodiscard]] bool shows_tombstones() const { return options_.envelope || layout_; }

  // If the output is just each value and a delimiter, returns the delimiter's size.
  [[nodiscard]] std::optional<std::size_t> plain_overhead() const {
    if (shows_tombstones() || options_.display != Display::bytes) return std::nullopt;
    return delimiter_.size();
  }

  void append(std::string_view topic, Records records, Buffer& out) const;

 private:
  FormatOptions options_;
  std::string delimiter_;
  std::optional<OutputTemplate> layout_;  // set for a key delimiter or a pattern
};

}  // namespace bark
