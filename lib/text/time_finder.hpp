#pragma once

#include <optional>
#include <string>

#include "base/date.hpp"
#include "base/message.hpp"
#include "text/input_options.hpp"

namespace bark {

// With neither member set, the text has no time.
struct FoundTime {
  std::optional<ParsedDate> date;
  Message problem;  // the text has a time that cannot be read for certain
};

// Finds a record's time as the options say: by a pattern, by a format, or as its first date and
// time. `options` must outlive it.
class TimeFinder {
 public:
  explicit TimeFinder(const InputOptions& options) : options_(options) {}

  // `written` is as in YearRule.
  [[nodiscard]] FoundTime find(std::string_view record, Timestamp written);
  // Reads a text that should be only a time, such as a field. An epoch number is not read here.
  [[nodiscard]] std::optional<ParsedDate> parse(std::string_view text, Timestamp written) const;

 private:
  // The last date that was found. Most records differ from it only in their seconds.
  struct Recent {
    std::string before;     // its seconds
    std::string after;      // its seconds and their fraction
    std::size_t colon = 0;  // in `before`, after the hour
    ParsedDate minute;
  };

  [[nodiscard]] FoundTime from_group(std::string_view record, Timestamp written) const;
  [[nodiscard]] FoundTime search_by_format(std::string_view record, Timestamp written) const;
  [[nodiscard]] FoundTime detect(std::string_view record, Timestamp written);
  [[nodiscard]] FoundTime read_around(std::string_view record, std::size_t colon,
                                      Timestamp written);
  [[nodiscard]] std::optional<ParsedDate> as_recent(std::string_view record,
                                                    std::size_t colon) const;
  void remember(std::string_view date, std::size_t colon, ParsedDate parsed);

  const InputOptions& options_;
  Recent recent_;
};

}  // namespace bark
