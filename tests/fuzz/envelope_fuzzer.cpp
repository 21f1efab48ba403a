#include <cstdint>
#include <cstdlib>

#include "support/parsed_input.hpp"
#include "text/formatter.hpp"

// Any text that parses as an envelope must parse the same after it is printed.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bark::RecordStore store;
  const bark::InputOptions options{.envelopes = true};
  const bark::Timestamp written{1'700'000'000'000};
  bark::EnvelopeParser parser(store, options, nullptr);
  bark::Record record;
  if (parser.parse({reinterpret_cast<const char*>(data), size}, written, record)) return 0;
  bark::Buffer printed;
  bark::Formatter({.envelope = bark::PayloadForm::string}).append("t", {&record, 1}, printed);
  bark::Record again;
  if (parser.parse(printed.view(), written, again) || spell_parsed(again) != spell_parsed(record)) {
    std::abort();
  }
  return 0;
}
