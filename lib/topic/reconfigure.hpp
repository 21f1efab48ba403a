#pragma once

#include <functional>
#include <span>
#include <string>

#include "topic/lifecycle.hpp"

// Changes of a topic that must fit what it has stored.
namespace bark {

// Applies all of the NAME=VALUE or none. A new archive.dir must hold what was archived so far.
Topic configure_topic(const LogDirectory& directory, std::string_view name,
                      std::span<const std::string> assignments);

enum class StoredRecords { check, ignore };

// Registers the next version. Throws ErrorKind::bad_input, naming the first stored record that does
// not meet it. One that a running producer slips in at the last moment gets a warning.
// `finish_appends` is called before each check, to store records that were accepted earlier.
void register_schema(const LogDirectory& directory, std::string_view name, std::string_view text,
                     StoredRecords stored,
                     const std::function<void(const Topic&)>& finish_appends = {});

}  // namespace bark
