#include "text/display.hpp"

#include <string>

#include "base/format.hpp"
#include "base/quote.hpp"

namespace bark {

void append_shown(Buffer& out, std::string_view bytes, Display display) {
  if (display == Display::bytes) {
    out.append(bytes);
    return;
  }
  for (std::size_t tab = bytes.find('\t'); tab != std::string_view::npos; tab = bytes.find('\t')) {
    out.append(printable(bytes.substr(0, tab)));
    out.append('\t');
    bytes.remove_prefix(tab + 1);
  }
  out.append(printable(bytes));
}

void escape_json_for_terminal(Buffer& out, std::size_t from) {
  const std::string json(out.view().substr(from));
  out.truncate(from);
  for (std::size_t i = 0; i < json.size(); ++i) {
    const bool is_c1 = json[i] == '\xc2' && static_cast<std::uint8_t>(json[i + 1]) < 0xa0;
    if (is_c1) ++i;
    if (is_c1 || json[i] == '\x7f') {
      out.append(format("\\u{:04x}", static_cast<unsigned>(static_cast<std::uint8_t>(json[i]))));
    } else {
      out.append(json[i]);
    }
  }
}

}  // namespace bark
