// Any bytes as a template, and as a record in every form of output.
#include <array>
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "json/parse.hpp"
#include "text/formatter.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  HeadersBuilder headers;
  headers.add(text, text);
  const std::array records{Record{.key = text, .value = text, .headers = headers.headers()}};

  Buffer out;
  Formatter({.envelope = PayloadForm::json, .delimiter = "", .display = Display::terminal})
      .append("t", records, out);
  const JsonParse envelope = parse_json(out.view());
  if (!envelope.value && envelope.error.flaw != JsonFlaw::too_deep) std::abort();
  if (out.view().find_first_of("\n\r\x1b\x7f") != std::string_view::npos) std::abort();
  try {
    Formatter({.pattern = std::string(text), .display = Display::colour}).append("t", records, out);
  } catch (const Error& error) {
    if (!is_utf8(error.what())) std::abort();
  }
  return 0;
}
