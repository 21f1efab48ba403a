#include "process/process_table.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <set>

#include "base/format.hpp"
#include "base/units.hpp"
#include "process/descriptor.hpp"

namespace bark {
namespace {

// The result is empty if the process has gone, or is closed to this user.
std::string read_process_file(pid_t pid, std::string_view name) {
  const Descriptor file(open(format("/proc/{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 8192> piece{};
  for (ssize_t size = 0; (size = read(file.get(), piece.data(), piece.size())) > 0;) {
    text.append(piece.data(), size);
  }
  return text;
}

}  // namespace

ProcessTable::ProcessTable() {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc"), closedir);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads this stream
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    if (const auto pid = to_integer(entry->d_name)) add(static_cast<pid_t>(*pid));
  }
}

void ProcessTable::add(pid_t pid) {
  if (kill(pid, 0) != 0) return;
  const std::string line = read_process_file(pid, "stat");  // "PID (NAME) STATE PPID PGID SID ..."
  const std::size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos) return;
  const std::vector<std::string_view> fields =
      split(std::string_view(line).substr(name_end + 2), ' ');
  if (fields.size() < 4 || fields[0] == "Z" || fields[0] == "X") return;
  pids_.push_back(pid);
  by_parent_.emplace(to_integer(fields[1]).value_or(0), pid);
  by_session_.emplace(to_integer(fields[3]).value_or(0), pid);
  const std::string environment = read_process_file(pid, "environ");
  for (const std::string_view variable : split(environment, '\0')) {
    if (variable.starts_with(run_variable_prefix)) by_variable_.emplace(variable, pid);
  }
}

std::vector<pid_t> ProcessTable::processes_of(const RunMark& run) const {
  std::vector<pid_t> found;
  std::set<pid_t> seen;
  const auto add_all = [&](auto range) {
    for (auto entry = range.first; entry != range.second; ++entry) {
      if (seen.insert(entry->second).second) found.push_back(entry->second);
    }
  };
  if (!run.is_reaped && std::ranges::count(pids_, run.pid) > 0)
    seen = {found.emplace_back(run.pid)};
  // Linux does not reuse a process's id while it is that of a session.
  if (run.pid != 0) add_all(by_session_.equal_range(run.pid));
  add_all(by_variable_.equal_range(run.variable));
  // NOLINTNEXTLINE(modernize-loop-convert): the vector grows
  for (std::size_t index = 0; index < found.size(); ++index) {
    add_all(by_parent_.equal_range(found[index]));
  }
  return found;
}

void signal_process(pid_t pid, int signal) {
  kill(pid, signal);
  kill(pid, SIGCONT);
}

}  // namespace bark
