#include "jobs/consume/command.hpp"

#include <sysexits.h>

#include <algorithm>

#include "base/quote.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

// execve(2) allows 128 KiB for a variable, including its name and the final NUL.
constexpr std::size_t longest_key_variable = 128 * kib - sizeof "BARK_KEY=";

std::vector<std::string> record_environment(const PartitionLog& log, const Record& record) {
  const bool holds_key = record.key && record.key->size() <= longest_key_variable &&
                         record.key->find('\0') == std::string_view::npos;
  return {format("BARK_TOPIC={}", log.topic()), format("BARK_PARTITION={}", log.id()),
          format("BARK_OFFSET={}", record.offset), format("BARK_TIMESTAMP={}", record.timestamp),
          holds_key ? format("BARK_KEY={}", *record.key) : "BARK_KEY"};
}

}  // namespace

ChunkCommand ChunkCommand::of_program(const std::vector<std::string>& words) {
  return {words.at(0), [words](const ChildCall& call) { return run_child(words, call); }};
}

std::optional<ChunkFailure> CommandRunner::handle(const Chunk& chunk) {
  input_.clear();
  formatter_.append(chunk.log->topic(), chunk.records, input_);
  ChildCall call{.input = input_.view(), .output = output_, .max_output_bytes = max_output_};
  if (command_.each) call.environment = record_environment(*chunk.log, chunk.records[0]);
  if (output_ != nullptr) output_->clear();
  const ChildExit end = command_.run(call);
  if (end.succeeded()) return std::nullopt;
  if (end.printed_too_much) {
    throw chunk_output_error(chunk, quote(command_.name) + " printed", max_output_);
  }
  return ChunkFailure{.reason = format("{} {}", quote(command_.name), end.describe()),
                      .may_dead_letter = end.status != EX_TEMPFAIL};
}

std::size_t chunk_output_limit(std::size_t max_message_bytes) {
  return std::max<std::size_t>(256 * mib, 4 * max_message_bytes);
}

Error chunk_output_error(const Chunk& chunk, std::string_view excess, std::size_t limit) {
  return {ErrorKind::failure,
          format("stopped at {}: {} more than the limit of {} for one chunk", chunk.describe(),
                 excess, format_size(static_cast<std::int64_t>(limit))) +
              (chunk.records.size() > 1 ? hint(Hint::chunk_too_large) : Message())};
}

}  // namespace bark
