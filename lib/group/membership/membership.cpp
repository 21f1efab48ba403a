#include "group/membership/membership.hpp"

#include "stream/filtered_reader.hpp"

namespace bark {

Error misplaced_offset_error(const PartitionLog& log, Offset offset, bool can_be_reset) {
  const bool is_gone = offset < log.bounds().begin;
  Error error = is_gone ? gap_error(log, offset) : log.out_of_range(offset, log.bounds());
  if (!can_be_reset) return error;
  return error.reworded(error.message() + hint(Hint::group_out_of_range, is_gone ? ", and" : ";"));
}

}  // namespace bark
