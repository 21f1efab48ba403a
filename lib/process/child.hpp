#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/limits.hpp"

namespace bark {

struct ChildCall {
  std::string_view input;
  // "NAME=VALUE" sets a variable of the child's environment, and a bare "NAME" removes it.
  std::vector<std::string> environment;
  Buffer* output = nullptr;       // gets what it prints. Without one, it shares our stdout
  std::size_t most_output = gib;  // it is killed if it prints more
};

struct ChildEnd {
  int status = 0;
  int signal = 0;  // that killed it, if one did
  bool printed_too_much = false;

  [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0 && !printed_too_much; }
  [[nodiscard]] std::string describe() const;  // "exited with status 3"
};

// Runs a program, found by $PATH, and waits for it. Its stdin is a file in memory, so it need not
// read it, and never sees half of it. It gets no descriptor that we opened, any signal that asks us
// to stop, and SIGTERM if we die. Throws if it cannot start.
[[nodiscard]] ChildEnd run_child(const std::vector<std::string>& words, const ChildCall& call);

}  // namespace bark
