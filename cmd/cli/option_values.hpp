#pragma once

#include <string>
#include <string_view>
#include <vector>

// CLI11 stands behind this header alone. It includes none of ours, so that it is seldom compiled.
namespace bark {

struct OptionValues {
  std::string_view name;
  std::vector<std::string> spellings;
  bool takes_value = false;
  std::vector<std::string> values;  // one for each time that it was given, in order
};

// Fills in the values. `words` must be options of `options`, each followed by any value it takes.
void read_option_values(const std::vector<std::string>& words, std::vector<OptionValues>& options);

}  // namespace bark
