#pragma once

#include <string_view>

#include "record/record.hpp"
#include "text/display.hpp"

namespace bark {

enum class PayloadForm {
  string,  // keeps every byte
  json,    // embeds an object or an array, minified if it spans lines
};

struct EnvelopeStyle {
  PayloadForm payload = PayloadForm::string;
  Display display = Display::bytes;
  std::string_view delimiter = "\n";
};

// Appends each record as the JSON object of bark-envelope(5), and the delimiter after it.
void append_envelopes(std::string_view topic, Records records, const EnvelopeStyle& style,
                      Buffer& out);

}  // namespace bark
