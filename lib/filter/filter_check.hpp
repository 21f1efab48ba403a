#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "filter/filter.hpp"

namespace bark {

// Warns, once for a command, when its filter cannot test the records as its user meant.
//
// A filter passes over most records without parsing them. So the first records of each topic are a
// sample that is examined in full, which finds a misspelt field or a topic that is not JSON. Use
// from one thread, except for notice().
class FilterCheck {
 public:
  // How much more of one topic is to be examined.
  struct Sample {
    std::int64_t records = 1000;
    std::int64_t bytes = std::int64_t{4} << 20;
    bool has_oldest = false;  // it has records from the beginning of a partition

    [[nodiscard]] bool wants_more() const { return records > 0 && bytes > 0; }
  };

  FilterCheck(Filter filter, Reporter& reporter);

  // It lasts as long as this does.
  [[nodiscard]] Sample& sample_of(const std::string& topic);
  // For records that have not been filtered yet.
  void examine(Records records, Sample& sample);
  // For a record whose verdict deserves a warning.
  void notice(const Record& record);
  void note_match() { has_match_ = true; }

  // At the end. If nothing has matched, and no sampled record could be tested, it says why, unless
  // a field may just be rare.
  void report();
  // The same when a follower has caught up, except that a rare field gets more time to appear.
  void report_so_far();

 private:
  // What the sample has shown of one --where.
  struct Findings {
    bool was_tested = false;
    Obstacle obstacle = Obstacle::none;  // of the record that came nearest to being tested
    Message explanation;
    std::string suggestion;  // a field with a similar name
  };

  void examine_record(const Record& record);
  void note_result(const Where& where, const Record& record, TestResult result, Findings& findings);
  void report_untested(bool has_seen_enough);
  void warn_of_untested(std::size_t index);
  void warn_once(const Message& message);

  Filter filter_;
  Reporter& reporter_;
  std::map<std::string, Sample> samples_;
  std::vector<Findings> findings_;  // one for each --where
  std::int64_t examined_ = 0;
  bool has_fair_sample_ = false;  // a full one, or one with the oldest records
  bool has_candidate_ = false;    // a sampled record that no --where has tested and rejected
  bool has_match_ = false;
  std::atomic<bool> has_warned_ = false;
};

}  // namespace bark
