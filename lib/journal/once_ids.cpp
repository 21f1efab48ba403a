#include "journal/once_ids.hpp"

#include <algorithm>
#include <array>

#include "fs/folder.hpp"

namespace bark {
namespace {

constexpr std::string_view once_kind = "once";

bool has_id_expired(const Topic& topic, Timestamp used) {
  const std::optional<Duration> retention = topic.settings().age_limit("idempotency.retention.ms");
  return retention && topic.context().now() - used > retention->count();
}

}  // namespace

InputPosition position_of_id(const Topic& topic, std::string_view id) {
  return {topic, InputPosition::name_for(once_kind, id)};
}

std::optional<std::string> load_unless_expired(const InputPosition& position) {
  std::optional<InputPosition::Stored> stored = position.load();
  if (!stored || has_id_expired(position.topic(), stored->saved)) return std::nullopt;
  return std::move(stored->value);
}

// A file is written when its id is used, so its modification time is enough, even if it is damaged.
void remove_expired_ids(const Topic& topic) {
  for (const InputPosition& position : InputPosition::all_in(topic, once_kind)) {
    const auto is_old = [&] {
      return std::ranges::all_of(std::array{"", ".new"}, [&](const char* suffix) {
        const std::optional<FileStatus> file = status_of(position.path().with_suffix(suffix));
        return !file || has_id_expired(topic, file->modified);
      });
    };
    if (!is_old()) continue;
    const std::optional<File> lock = position.try_lock({});
    if (lock && is_old()) position.remove();
  }
}

}  // namespace bark
