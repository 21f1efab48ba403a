#include "audit/finding.hpp"

#include "base/format.hpp"
#include "base/quote.hpp"
#include "segment/names.hpp"

namespace bark {

std::string Finding::describe() const {
  std::string text = file.native();
  if (text.empty()) {
    text = partition ? format("partition {} of {}", *partition, quote(topic)) : quote(topic);
  }
  if (byte) text += format(": byte {}", *byte);
  if (!offsets.empty()) text += ": " + format_offsets(offsets);
  return printable(text + ": " + problem);
}

void Verdict::add(const Verdict& other) {
  findings.insert(findings.end(), other.findings.begin(), other.findings.end());
  notes.insert(notes.end(), other.notes.begin(), other.notes.end());
  records += other.records;
  bytes += other.bytes;
}

}  // namespace bark
