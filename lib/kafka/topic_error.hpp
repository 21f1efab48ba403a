#pragma once

#include <string>

#include "base/error.hpp"

namespace bark {

// A Fault::failure that concerns one topic, such as a name or a setting that a cluster refuses.
// Work on other topics can go on.
class TopicError : public Error {
 public:
  explicit TopicError(const std::string& message) : Error(Fault::failure, message) {}
};

[[nodiscard]] inline bool is_topic_error(const Error& error) {
  return dynamic_cast<const TopicError*>(&error) != nullptr;
}

}  // namespace bark
