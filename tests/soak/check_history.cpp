// The history checker, for runs of real processes. It reads lines from stdin, prints each broken
// promise, and exits 1 if there is any. A value is one word.
//
//   sent PRODUCER VALUE                  in the producer's order, before any other line about it
//   atomic COUNT VALUE...                these are one transaction
//   acknowledged VALUE
//   receipt PARTITION OFFSET VALUE
//   read READER PARTITION OFFSET VALUE   in the reader's order
//   log PARTITION OFFSET VALUE           what the topic holds at the end
#include <iostream>

#include "support/history.hpp"

namespace bark {
namespace {

LogEntry read_entry() {
  LogEntry entry;
  std::cin >> entry.partition >> entry.offset.value >> entry.value;
  return entry;
}

std::vector<std::string> read_values() {
  std::size_t count = 0;
  std::cin >> count;
  std::vector<std::string> values(count);
  for (std::string& value : values) std::cin >> value;
  return values;
}

std::vector<std::string> check_stdin() {
  History history;
  std::vector<LogEntry> log;
  std::string who;
  std::string value;
  for (std::string word; std::cin >> word;) {
    if (word == "sent" && std::cin >> who >> value) {
      history.sent(who, value);
    } else if (word == "atomic") {
      history.atomic(read_values());
    } else if (word == "acknowledged" && std::cin >> value) {
      history.acknowledged(value);
    } else if (word == "receipt") {
      history.acknowledged(read_entry());
    } else if (word == "read" && std::cin >> who) {
      history.read(who, read_entry());
    } else if (word == "log") {
      log.push_back(read_entry());
    } else {
      std::cin.setstate(std::ios::failbit);
    }
    if (std::cin.fail()) return {"cannot parse a line that starts with " + word};
  }
  if (history.sent_count() == 0) return {"nothing was sent"};
  return history.violations(log);
}

}  // namespace
}  // namespace bark

int main() try {
  std::ios::sync_with_stdio(false);
  const std::vector<std::string> violations = bark::check_stdin();
  for (const std::string& line : violations) std::cout << line << '\n';
  return violations.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "the history makes no sense: " << error.what() << '\n';
  return 2;
}
