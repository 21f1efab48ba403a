#include "group/membership.hpp"

#include "stream/filtered_reader.hpp"

namespace bark {

Error misplaced_offset_error(const PartitionLog& log, Offset offset, bool can_be_reset) {
  const bool is_gone = offset < log.bounds().begin;
  Error error = is_gone ? gap_error(log, offset) : log.out_of_range(offset, log.bounds());
  if (!can_be_reset) return error;
  return {Fault::not_found,
          format("{}{} 'bark group reset' moves the group", error.what(), is_gone ? ", and" : ";")};
}

}  // namespace bark
