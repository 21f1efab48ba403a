#include "jobs/read/latest.hpp"

#include <functional>
#include <utility>

#include "record/record_store.hpp"
#include "stream/latest.hpp"

namespace bark {
namespace {

// Buffers records until its budget is full or it is released, and passes them on from then on.
class RowBuffer final : public Receiver {
 public:
  RowBuffer(Receiver& receiver, std::size_t budget) : receiver_(receiver), budget_(budget) {}

  void receive(std::string_view topic, Records records) override {
    if (!released_ && !has_room_for(records)) release();
    if (released_) return receiver_.receive(topic, records);
    runs_.emplace_back(topic, records.size());
    store_.add(records);
  }
  void flush() override {
    if (released_) receiver_.flush();
  }

  void release() {
    released_ = true;
    Records rest = store_.records();
    for (const auto& [topic, count] : std::exchange(runs_, {})) {
      receiver_.receive(topic, rest.first(count));
      rest = rest.subspan(count);
    }
    store_ = {};
  }
  void clear() {
    runs_.clear();
    store_.clear();
  }
  [[nodiscard]] bool is_released() const { return released_; }

 private:
  [[nodiscard]] bool has_room_for(Records records) const {
    std::size_t bytes = store_.bytes() + runs_.size() * sizeof(runs_[0]);
    for (const Record& record : records) bytes += record.size();
    return bytes < budget_;
  }

  Receiver& receiver_;
  std::size_t budget_;
  RecordStore store_;
  std::vector<std::pair<std::string, std::size_t>> runs_;
  bool released_ = false;
};

void use_tables(Source& source, ReadOptions options, std::int64_t memory_bytes,
                const std::function<void(Source&, const ReadOptions&)>& use,
                const std::function<bool()>& may_start_again) {
  constexpr int max_attempts = 100;
  DeletedTopics deleted(options.selection, source.context().reporter);
  const TableOptions wanted{options.from, options.to, memory_bytes, options.gaps};
  options.filter.tombstones = Tombstones::drop;
  // Such a `to` counts the log's records, and must not be applied to the table's rows as well.
  if (options.to && std::holds_alternative<Position::Last>(options.to->value())) options.to.reset();
  for (int attempt = 1;; ++attempt) {
    try {
      const auto names = options.selection.partitions_in(source, IfMissing::fail);
      return use(*open_tables(source, names, wanted, deleted), options);
    } catch (const TableOvertaken&) {
      if (attempt == max_attempts || !may_start_again()) throw;
    }
  }
}

}  // namespace

void read_latest(Source& source, const ReadOptions& options, std::int64_t memory_bytes,
                 Receiver& receiver) {
  RowBuffer buffer(receiver, options.speed ? 0 : memory_bytes / 2);
  use_tables(
      source, options, memory_bytes,
      [&](Source& tables, const ReadOptions& rows) {
        buffer.clear();
        read_records(tables, rows, buffer);
      },
      [&] { return !buffer.is_released(); });
  buffer.release();
  receiver.flush();
}

std::int64_t count_latest(Source& source, const ReadOptions& options, std::int64_t memory_bytes) {
  std::int64_t count = 0;
  use_tables(
      source, options, memory_bytes,
      [&](Source& tables, const ReadOptions& rows) { count = count_records(tables, rows); },
      [] { return true; });
  return count;
}

}  // namespace bark
