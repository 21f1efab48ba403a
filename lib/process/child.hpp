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
  Buffer* output = nullptr;            // receives the child's stdout; if null, it inherits stdout
  std::size_t max_output_bytes = gib;  // the child is killed if it prints more
};

struct ChildExit {
  int status = 0;
  int signal = 0;  // the signal that killed the child, or 0
  bool printed_too_much = false;

  [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0 && !printed_too_much; }
  [[nodiscard]] std::string describe() const;  // "exited with status 3"
};

// Runs a program, found by $PATH, and waits for it. Throws if it cannot start. The child's stdin is
// a memfd, so the input is always complete and cannot deadlock. The child inherits no other
// descriptor, is forwarded SIGINT, SIGTERM and SIGHUP, and gets SIGTERM if this process dies.
[[nodiscard]] ChildExit run_child(const std::vector<std::string>& words, const ChildCall& call);

}  // namespace bark
