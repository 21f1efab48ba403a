#include "group/membership.hpp"

#include "stream/filtered_reader.hpp"

namespace bark {

Error misplaced_offset_error(const PartitionLog& log, Offset offset) {
  const bool is_gone = offset < log.bounds().begin;
  const Error error = is_gone ? gap_error(log, offset) : log.out_of_range(offset, log.bounds());
  return {Fault::not_found,
          format("{}{} 'bark group reset' moves the group", error.what(), is_gone ? ", and" : ";")};
}

}  // namespace bark
