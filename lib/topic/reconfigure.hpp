#pragma once

#include <functional>
#include <span>
#include <string>

#include "topic/lifecycle.hpp"

// Changes to a topic that must be consistent with its stored records.
namespace bark {

// Applies all the NAME=VALUE assignments or none. A new archive.dir must already hold the archived
// segments.
Topic configure_topic(const LogDirectory& directory, std::string_view name,
                      std::span<const std::string> assignments);

enum class StoredRecords { check, ignore };

// Registers the next version of the schema. Throws ErrorKind::bad_input, naming the first stored
// record that violates it. A violating record that is appended during registration gets a warning.
// `finish_appends` is called before each check, to store records that were accepted earlier.
void register_schema(const LogDirectory& directory, std::string_view name, std::string_view text,
                     StoredRecords stored,
                     const std::function<void(const Topic&)>& finish_appends = {});

}  // namespace bark
