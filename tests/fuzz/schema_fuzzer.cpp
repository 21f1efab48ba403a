// The first line as a schema, and the rest as a value: each gets a verdict or one printable line.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "schema/schema.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  std::string message;
  try {
    const Schema schema = Schema::compile(text.substr(0, text.find('\n')));
    message = schema.violation(text.substr(text.find('\n') + 1)).value_or("");
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::bad_input) std::abort();
    message = error.what();
  }
  if (printable(message) != message) std::abort();
  return 0;
}
