#include "jobs/produce/resume_tracker.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"

namespace bark {

void ResumeTracker::begin_input(std::string name, InputUnit unit) {
  last_ = {.input = inputs_.size()};
  delimited_ = true;
  inputs_.push_back({std::move(name), unit});
}

void ResumeTracker::advance_to(std::int64_t line) {
  last_.index = line == last_.line ? last_.index + 1 : 0;
  last_.line = line;
}

void ResumeTracker::add_run(std::int64_t line, std::int64_t count) {
  advance_to(line);
  const bool continues = !runs_.empty() && runs_.back().start.input == last_.input &&
                         runs_.back().start.line + runs_.back().count == line && last_.index == 0;
  if (!continues) runs_.push_back({last_, records_});
  runs_.back().count += count;
  records_ += count;
  if (count > 1) advance_to(line + count - 1);
}

void ResumeTracker::add_records(std::span<const Piece> pieces, bool delimited) {
  if (pieces.empty()) return;
  delimited_ = delimited;
  if (delimited && pieces.back().line - pieces.front().line == std::ssize(pieces) - 1) {
    return add_run(pieces.front().line, std::ssize(pieces));
  }
  for (const Piece& piece : pieces) add_run(piece.line, 1);
}

void ResumeTracker::add_skipped(std::int64_t line) { advance_to(line); }

void ResumeTracker::add_dead_letter(std::int64_t line) {
  advance_to(line);
  dead_letters_.push_back({last_, records_});
}

void ResumeTracker::forget(Prefix stored) {
  while (!runs_.empty() && runs_.front().first_record + runs_.front().count <= stored.records) {
    runs_.pop_front();
  }
  for (; dead_letters_forgotten_ < stored.dead_letters; ++dead_letters_forgotten_) {
    dead_letters_.pop_front();
  }
}

ResumeTracker::ResumePoint ResumeTracker::resume_point(Prefix stored) const {
  const std::int64_t letter = stored.dead_letters - dead_letters_forgotten_;
  if (letter < std::ssize(dead_letters_) && dead_letters_[letter].first_record <= stored.records) {
    return {describe(dead_letters_[letter].start), dead_letters_[letter].first_record};
  }
  const auto run = std::ranges::find_if(
      runs_, [&](const Run& one) { return one.first_record + one.count > stored.records; });
  if (run != runs_.end()) {
    const std::int64_t into = stored.records - run->first_record;
    const Position later{run->start.input, run->start.line + into};
    return {describe(into == 0 ? run->start : later), stored.records};
  }
  if (delimited_) return {describe({last_.input, last_.line + 1}), records_, true};
  return {(last_.index == 0 ? "the record after the one that starts on " : "the record after ") +
              describe(last_),
          records_, true};
}

std::string ResumeTracker::describe(Position position) const {
  const auto& [name, unit] = inputs_[position.input];
  if (unit == InputUnit::file) return position.line > 1 ? "the file after " + name : name;
  if (unit == InputUnit::value) return format("value {}", position.line);
  if (unit == InputUnit::record) return format("record {} of {}", position.line, name);
  if (position.index == 0) return format("line {} of {}", position.line, name);
  return format("record {} on line {} of {}", position.index + 1, position.line, name);
}

}  // namespace bark
