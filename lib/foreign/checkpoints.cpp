#include "foreign/checkpoints.hpp"

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "fs/file.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

// A checkpoint has a version, a count, and that many lines of "KEY OFFSET". Returns the offsets by
// key, or nullopt if the text is malformed.
std::optional<std::map<std::string, Offset>> parse_checkpoint(std::string_view text) {
  std::map<std::string, Offset> offsets;
  if (text.empty()) return offsets;
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view& line : lines) {
    if (line.ends_with('\r')) line.remove_suffix(1);  // from a broker on Windows
  }
  if (lines.size() < 2 || lines[0] != "0" || to_integer(lines[1]) != std::ssize(lines) - 2) {
    return std::nullopt;
  }
  for (const std::string_view line : std::span(lines).subspan(2)) {
    const std::size_t space = line.rfind(' ');
    const std::optional<std::int64_t> offset = to_integer(line.substr(space + 1));
    if (space == std::string_view::npos || !offset || *offset < 0) return std::nullopt;
    offsets.emplace(line.substr(0, space), Offset{*offset});
  }
  return offsets;
}

}  // namespace

BrokerCheckpoints BrokerRoot::checkpoints(const std::string& topic, PartitionId id) {
  const std::string key = format("{} {}", topic, id);
  return {.state = state(),
          .log_start = look_up("log-start-offset-checkpoint", key, Need::required),
          .recovery_point = look_up("recovery-point-offset-checkpoint", key, Need::optional),
          .high_watermark = look_up("replication-offset-checkpoint", key, Need::optional)};
}

std::optional<Offset> BrokerRoot::look_up(const std::string& file, const std::string& key,
                                          Need need) {
  const std::optional<File> opened = File::open_if_exists(path_ / file, Access::read);
  if (!opened) return std::nullopt;
  const FileStatus now = opened->status();
  CachedFile& known = files_[file];
  if (now.id != known.status.id || now.modified != known.status.modified ||
      now.size != known.status.size) {
    auto offsets = parse_checkpoint(opened->read_all());
    known = {now, offsets.has_value()};
    if (offsets) known.offsets = std::move(*offsets);
    if (!offsets && need == Need::optional) {
      path_.context().reporter.warn(format("{} is unreadable, and was ignored", opened->path()));
    }
  }
  if (!known.readable && need == Need::required) {
    throw Error(
        ErrorKind::damaged,
        format("{} is unreadable, so deleted records cannot be told from live ones; restore it",
               opened->path()) +
            hint(Hint::broker_checkpoint_damaged));
  }
  const auto found = known.offsets.find(key);
  return found != known.offsets.end() ? std::optional(found->second) : std::nullopt;
}

BrokerState BrokerRoot::state() const {
  if (exists(path_ / ".kafka_cleanshutdown")) return BrokerState::stopped;
  const std::optional<File> lock = File::open_if_readable(path_ / ".lock");
  return lock && lock->byte_is_locked(0) ? BrokerState::running : BrokerState::unknown;
}

LeaderEpochs read_leader_epochs(const Path& folder) {
  LeaderEpochs epochs;
  const auto entries = parse_checkpoint(read_file(folder / "leader-epoch-checkpoint").value_or(""));
  if (!entries) return epochs;
  for (const auto& [epoch, start] : *entries) {
    epochs[start] = std::max(epochs[start], to_integer(epoch).value_or(0));
  }
  return epochs;
}

std::string read_broker_topic_id(const Path& folder) {
  constexpr std::string_view label = "topic_id: ";
  const std::string text = read_file(folder / "partition.metadata").value_or("");
  const std::size_t at = text.find(label);
  if (at == std::string::npos) return {};
  const std::string rest = text.substr(at + label.size());
  return printable(rest.substr(0, rest.find_first_of("\r\n")));
}

}  // namespace bark
