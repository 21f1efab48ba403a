#include "group/membership.hpp"

namespace bark {

Error misplaced_offset_error(const PartitionLog& log, Offset offset) {
  const bool is_gone = offset < log.bounds().begin;
  return {Fault::not_found,
          format("{}; {}", log.out_of_range(offset, log.bounds()).what(),
                 is_gone ? "--skip-missing goes on from what is left, and 'bark group reset' "
                           "moves the group"
                         : "'bark group reset' moves the group")};
}

}  // namespace bark
