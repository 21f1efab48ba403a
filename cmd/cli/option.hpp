#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace bark {

// What a shell offers for a value or an operand.
enum class Completes { nothing, topic, group, codec, setting, file, directory, command };

// One option, declared as --help shows it:
//   Option("-o, --from, --offset POS", "Start at POS.").excludes("--from-beginning")
struct Option {
  // The synopsis has the letter if there is one, the long name, any aliases, and the value's name
  // if the option takes a value.
  constexpr Option(std::string_view synopsis_text, std::string_view help_text)
      : synopsis(synopsis_text), help(help_text) {
    const std::size_t begin = synopsis[1] == '-' ? 2 : std::string_view("-o, --").size();
    std::size_t end = begin;
    while (end < synopsis.size() && synopsis[end] != ',' && synopsis[end] != ' ') ++end;
    name = synopsis.substr(begin, end - begin);
    const std::string_view last_word = synopsis.substr(synopsis.rfind(' ') + 1);
    if (last_word.front() != '-') value = last_word;
  }

  // Returns a copy with one member changed, as do the functions below.
  template <class Value>
  [[nodiscard]] constexpr Option with(Value Option::*member, std::type_identity_t<Value> to) const {
    Option copy = *this;
    copy.*member = to;
    return copy;
  }
  using List = std::string_view;  // separated by spaces
  // The option is an error without at least one of these long options.
  [[nodiscard]] constexpr Option needs(List list) const { return with(&Option::needed, list); }
  // The option is an error with any of these long options.
  [[nodiscard]] constexpr Option excludes(List list) const { return with(&Option::excluded, list); }
  // Every value counts, where otherwise the last one overrides the others.
  [[nodiscard]] constexpr Option repeatable() const { return with(&Option::is_repeatable, true); }
  // These two say what a shell offers for the value.
  [[nodiscard]] constexpr Option offers(Completes kind) const {
    return with(&Option::completes, kind);
  }
  [[nodiscard]] constexpr Option offers(List list) const { return with(&Option::words, list); }
  [[nodiscard]] constexpr Option with_help(std::string_view text) const {
    return with(&Option::help, text);
  }

  [[nodiscard]] bool takes_value() const { return !value.empty(); }
  // Every way to type the option: "-o", "--from", "--offset".
  [[nodiscard]] std::vector<std::string_view> spellings() const;
  [[nodiscard]] std::string full_help() const {
    return std::string(help) + (is_repeatable ? " May be repeated." : "");
  }

  std::string_view synopsis;
  std::string_view help;   // whole sentences, for both --help and the manual
  std::string_view name;   // "from"
  std::string_view value;  // "POS"
  List needed;
  List excluded;
  List words;
  Completes completes = Completes::nothing;
  bool is_repeatable = false;
};

}  // namespace bark
