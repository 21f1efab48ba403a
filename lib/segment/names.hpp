#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"
#include "fs/path.hpp"

// A segment's files are named for its base offset, in twenty digits.
namespace bark {

[[nodiscard]] std::string segment_name(Offset base, std::string_view suffix);
// The base, if `name` is twenty digits and this suffix.
[[nodiscard]] std::optional<Offset> segment_base(std::string_view name, std::string_view suffix);

// The subfolder of a partition that holds all that is not Kafka's.
[[nodiscard]] Path metadata_folder(const Path& folder);
[[nodiscard]] Path log_path(const Path& folder, Offset base);
[[nodiscard]] Path summary_path(const Path& folder, Offset base);

// For a message: "offset 3" or "offsets 3 to 5". The range must not be empty.
[[nodiscard]] std::string format_offsets(OffsetRange range);

// The bases of the folder's .log files, ascending.
[[nodiscard]] std::vector<Offset> list_segment_bases(const Path& folder);

}  // namespace bark
