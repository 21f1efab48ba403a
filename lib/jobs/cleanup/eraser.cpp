#include "jobs/cleanup/eraser.hpp"

#include "base/quote.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

std::string locate_record(const Topic& topic, PartitionId id, const Record& record) {
  return format("offset {} of partition {} of {}", record.offset, id, quote(topic.name()));
}

}  // namespace

void Eraser::refuse_if_ambiguous(std::span<const Topic> topics) const {
  if (!filter_.can_be_ambiguous()) return;
  Message ambiguity;
  for (const Topic& topic : topics) {
    for (PartitionId id = 0; id < topic.partitions() && ambiguity.empty(); ++id) {
      const auto may_match = [&](std::string_view bytes) {
        return ambiguity.empty() && filter_.may_match_or_doubt(bytes);
      };
      const auto visit = [&](const Record& record) {
        if (ambiguity.empty() && filter_.judge(record) == Match::ambiguous) {
          ambiguity = locate_record(topic, id, record) + " under " + filter_.explain(record);
        }
        return false;
      };
      try {
        Erasure unused;
        preview_erasure(topic.paths(id), {.may_match = may_match, .matches = visit, .warns = false},
                        unused);
      } catch (const Error& error) {
        // The erasure itself reports any other failure, and never erases an ambiguous record.
        if (error.kind() == ErrorKind::interrupted) throw;
      }
    }
  }
  if (ambiguity.empty()) return;
  throw Error(ErrorKind::failure, "nothing was erased: cannot tell whether to erase " + ambiguity);
}

void Eraser::erase(const Topic& topic, PartitionId id, JobMode mode, Erasure& result) {
  FilterCheck::Sample& sample = check_.sample_of(topic.name());
  sample.has_oldest = true;
  OffsetSet undecided;  // a segment may be searched twice
  const auto may_match = [&](std::string_view bytes) {
    return sample.wants_more() || filter_.may_match_or_doubt(bytes);
  };
  const auto matches = [&](const Record& record) {
    const Match match = filter_.judge(record);
    if (match == Match::yes) check_.note_match();
    if (match == Match::yes || match == Match::no) {
      if (sample.wants_more()) check_.examine({&record, 1}, sample);
    } else if (!undecided.contains(record.offset)) {
      undecided.insert(record.offset);
      if (undecided_++ == 0) {
        first_undecided_ = locate_record(topic, id, record) + ", under " + filter_.explain(record);
      }
    }
    return match == Match::yes;
  };
  bark::erase(topic, id, ErasureTest{may_match, matches}, mode, result);
}

void Eraser::finish() {
  if (undecided_ == 0) return check_.report();
  throw Error(
      ErrorKind::failure,
      format(
          "did not erase {} that could not be tested and may hold what is sought; the first is at ",
          format_count(undecided_, "record")) +
          first_undecided_);
}

}  // namespace bark
