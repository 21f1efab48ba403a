#pragma once

#include <memory>

#include "stream/source.hpp"
#include "topic/log_directory.hpp"

namespace bark {

[[nodiscard]] std::unique_ptr<Source> open_directory_source(const LogDirectory& directory,
                                                            ReadLevel level);

}  // namespace bark
