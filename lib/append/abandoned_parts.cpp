#include "append/abandoned_parts.hpp"

#include <cerrno>

#include "append/entry_appender.hpp"
#include "journal/client_transaction.hpp"

namespace bark {

void AbandonedParts::finish_before_append(const Topic& topic, PartitionId partition) {
  if (const Clock::time_point now = Clock::now(); now >= next_scan_) {
    next_scan_ = now + Duration(1000);
    warn_on_failure([&] { scan(); });
  }
  if (parts_.empty()) return;
  const auto found = parts_.extract({topic.id(), partition});
  if (!found) return;
  for (const Part& part : found.mapped()) warn_on_failure([&] { finish(part); });
}

void AbandonedParts::scan() {
  parts_.clear();
  for (const EntryName& name : list_journal(directory_.path())) {
    warn_on_failure([&] {
      if (name.state == EntryState::staging) return remove_if_abandoned(name);
      add_parts_of(abort_if_expired(directory_, name));
    });
  }
}

void AbandonedParts::add_parts_of(const EntryName& name) {
  if (!name.is_decided()) return;
  std::optional<JournalEntry> opened = JournalEntry::open(name, Access::update);
  if (!opened || opened->manifest().kind == EntryKind::unstaged || opened->is_owned()) return;
  const auto entry = std::make_shared<JournalEntry>(std::move(*opened));
  const std::vector<EntryPart>& parts = entry->manifest().parts;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (entry->is_done(index)) continue;
    parts_[{parts[index].topic.id, parts[index].partition}].push_back({entry, index});
  }
}

void AbandonedParts::finish(const Part& part) {
  JournalEntry& entry = *part.entry;
  if (entry.is_owned() || !entry.try_lock_part(part.index)) return;
  try {
    if (!entry.is_removed() && !entry.is_done(part.index)) {
      EntryAppender(directory_).append_missing(entry, {&part.index, 1});
      entry.mark_done(part.index);
    }
  } catch (const Error&) {
    entry.unlock_part(part.index);
    throw;
  }
  entry.unlock_part(part.index);
  const Manifest& manifest = entry.manifest();
  if (!manifest.offsets.empty() || !manifest.inputs.empty()) return;
  for (std::size_t index = manifest.parts.size(); index > 0; --index) {
    if (!entry.is_done(index - 1)) return;
  }
  // No process has anything left to do in the entry, so removing it needs no lock.
  entry.remove();
}

void AbandonedParts::warn_on_failure(const std::function<void()>& work) try {
  work();
} catch (const Error& error) {
  if (error.kind() == ErrorKind::busy || error.kind() == ErrorKind::interrupted) throw;
  if (error.system_code() == EACCES || std::exchange(has_warned_, true)) return;
  directory_.reporter().warn("an interrupted write was not finished: " + error.message());
}

}  // namespace bark
