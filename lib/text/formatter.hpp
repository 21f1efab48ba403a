#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "record/record.hpp"
#include "text/display.hpp"
#include "text/output_envelope.hpp"
#include "text/output_template.hpp"

namespace bark {

// At most one of the first three may be set. With none, the form is plain: only values.
struct FormatOptions {
  std::optional<std::string> key_delimiter;  // -K, after parse_escapes()
  std::optional<PayloadForm> envelope;       // -J, and --payload-json
  std::optional<std::string> pattern;        // --format, as typed
  // -D or -0, after parse_escapes(). Unset, it is a newline, or nothing after a pattern.
  std::optional<std::string> delimiter;
  Display display = Display::bytes;
};

// Turns records into output. Safe from any thread.
class Formatter {
 public:
  // Throws a usage error for a malformed pattern, or for two forms at once.
  explicit Formatter(FormatOptions options);

  // All forms do but the plain one, in which append() passes over them.
  [[nodiscard]] bool shows_tombstones() const { return options_.envelope || layout_; }

  // If each record is printed as just its value and a delimiter, the size of that.
  [[nodiscard]] std::optional<std::size_t> plain_overhead() const {
    if (shows_tombstones() || options_.display != Display::bytes) return std::nullopt;
    return delimiter_.size();
  }

  void append(std::string_view topic, Records records, Buffer& out) const;

 private:
  FormatOptions options_;
  std::string delimiter_;
  std::optional<OutputTemplate> layout_;  // for -K and --format
};

}  // namespace bark
