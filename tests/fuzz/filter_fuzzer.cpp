// The first line as --grep and as --where, and the rest as a record: the quick test of a batch must
// never rule out a record that passes.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "filter/filter.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string test(text.substr(0, text.find('\n')));
  const std::string_view bytes = text.substr(text.find('\n') + 1);
  const Record record{.key = bytes, .value = bytes};
  try {
    const Filter where({.wheres = {test}});
    if (where.passes(record) && !where.may_match(bytes)) std::abort();
    const Match match = where.judge(record);
    if (match == (where.passes(record) ? Match::no : Match::yes)) std::abort();
    if (match != Match::no && !where.may_match_or_doubt(bytes)) std::abort();
    if (match == Match::ambiguous && !where.can_be_ambiguous()) std::abort();
    if (match > Match::yes && where.explain(record).empty()) std::abort();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage) std::abort();
  }
  try {
    const bool passes = Filter({.greps = {test}}).passes(record);
    // A choice that can never match leaves all of the pattern to RE2.
    if (passes != Regex("(?:a\\bb)|" + test).occurs_in(bytes)) std::abort();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage) std::abort();
  }
  return 0;
}
