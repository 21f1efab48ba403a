#include "base/error.hpp"

namespace bark {
namespace {

ErrorKind kind_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::other:
    case ErrorCode::read_only:
    case ErrorCode::format_too_new:
    case ErrorCode::outcome_unknown:
    case ErrorCode::decided_but_unfinished:
    case ErrorCode::topic_refused:
      return ErrorKind::failure;
    case ErrorCode::invalid_name:
    case ErrorCode::invalid_setting:
      return ErrorKind::usage;
    case ErrorCode::unknown_topic:
    case ErrorCode::unknown_partition:
    case ErrorCode::unknown_group:
    case ErrorCode::unknown_schema:
    case ErrorCode::offset_out_of_range:
      return ErrorKind::not_found;
    case ErrorCode::lock_timed_out:
    case ErrorCode::group_not_empty:
      return ErrorKind::busy;
    case ErrorCode::topic_exists:
      return ErrorKind::conflict;
  }
  return ErrorKind::failure;
}

}  // namespace

ErrorCause::ErrorCause(ErrorCode fine) : kind(kind_of(fine)), code(fine) {}

}  // namespace bark
