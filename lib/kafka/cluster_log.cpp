#include "kafka/cluster_log.hpp"

#include <algorithm>
#include <utility>

#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"

namespace bark {

FetchPool& ClusterConnections::pool(FetchMode mode) {
  return pools.try_emplace(mode, cluster.config(), mode, logs.size()).first->second;
}

class ClusterLog::Cursor final : public RecordCursor {
 public:
  Cursor(ClusterLog& log, Offset from) : log_(log) { move_to(from); }
  ~Cursor() override { log_.reader_at_ = Offset::max(); }

  std::span<Record> next(Offset end) override {
    constexpr std::ptrdiff_t slice_records = 512;
    slice_.clear();
    while (position_ < end && slice_.empty()) {
      held_.reset();
      held_ = log_.fetch(position_);
      const Records all = held_->store.records();
      const auto first = std::ranges::lower_bound(all, position_, {}, &Record::offset);
      const auto last = std::ranges::lower_bound(all, end, {}, &Record::offset);
      slice_.assign(first, first + std::min(last - first, slice_records));
      move_to(slice_.empty() ? std::min(held_->range.end, end) : slice_.back().offset + 1);
    }
    return slice_;
  }

  [[nodiscard]] Offset position() const override { return position_; }

  void seek(Offset offset) override {
    move_to(offset);
    held_.reset();
    slice_ = std::vector<Record>();
  }

 private:
  void move_to(Offset offset) { log_.reader_at_ = position_ = offset; }

  ClusterLog& log_;
  Offset position_;
  std::shared_ptr<const Fetched> held_;
  std::vector<Record> slice_;  // a copy, since the caller may overwrite it
};

ClusterLog::ClusterLog(ClusterConnections& connections, const PartitionName& name,
                       OffsetRange bounds)
    : PartitionLog(name.topic, name.id), connections_(connections), bounds_(bounds) {
  connections_.logs[this].log = this;
}

ClusterLog::~ClusterLog() {
  if (fetcher_ != nullptr) fetcher_->stop();
  connections_.logs.erase(this);
}

std::unique_ptr<RecordCursor> ClusterLog::open(Offset from) {
  // A merge opens all of its cursors before it reads one, so their first fetches overlap.
  if (bounds_.contains(from) && !latest_->range.contains(from)) fetcher().move_to(from);
  return std::make_unique<Cursor>(*this, from);
}

std::vector<OffsetRange> ClusterLog::narrow(OffsetRange range, TimeRange times) {
  // Where timestamps are out of order, a broker can tell where a time starts but not where it
  // ends.
  if (times.begin.value <= 0 || latest_->range.contains(range.begin)) return {range};
  const std::optional<Offset> first = connections_.cluster.offset_at(topic(), id(), times.begin);
  if (!first || *first >= range.end) return {};
  return {{std::max(range.begin, *first), range.end}};
}

void ClusterLog::refresh() {
  if (deletion_) throw Error(*deletion_);
  // A fetch at the end would move the stream away from a reader that is still behind.
  if (mode_ == FetchMode::on_demand || !is_read_to_end()) return look_up_bounds();
  const Offset end = bounds_.end;
  try {
    if (latest_->range.contains(end) || collect(end, {})) bounds_.end = latest_->range.end;
  } catch (const Error& error) {
    // If retention has overtaken us, the bounds now say so, and the reader will meet the gap.
    if (error.kind() != ErrorKind::not_found || bounds_.begin <= end) throw;
  }
}

bool ClusterLog::follow() {
  if (std::exchange(mode_, FetchMode::long_poll) != FetchMode::long_poll && fetcher_ != nullptr) {
    std::exchange(fetcher_, nullptr)->stop();
  }
  if (!is_read_to_end()) return false;
  if (latest_->range.contains(bounds_.end)) return true;
  fetcher().move_to(bounds_.end);
  return fetcher().has_queued();
}

Fetcher& ClusterLog::fetcher() {
  if (fetcher_ == nullptr) fetcher_ = &connections_.pool(mode_).fetcher({topic(), id()});
  return *fetcher_;
}

std::shared_ptr<const Fetched> ClusterLog::fetch(Offset offset) {
  constexpr Duration check_interval{500};
  if (latest_->range.contains(offset)) return latest_;
  const Clock::time_point start = Clock::now();
  for (Clock::time_point next_check = start + check_interval; !collect(offset, check_interval);) {
    if (Clock::now() < next_check) continue;
    // librdkafka retries a fetch for ever and reports nothing, but ListOffsets answers or fails.
    connections_.cluster.context().cancellation.throw_if_requested();
    Client& client = connections_.pool(mode_).client();
    const PartitionId partition = id();
    const Offset end = list_offsets(client, topic(), {&partition, 1}, RD_KAFKA_OFFSET_END).front();
    if (end <= offset) throw out_of_range(offset, {std::min(bounds_.begin, end), end});
    next_check = Clock::now() + check_interval;
    if (Clock::now() - start > client.request_timeout()) {
      fail(ErrorKind::failure, "cannot read {} on {}: nothing arrived from offset {} within {}",
           describe(), client.config().name(), offset, format_duration(client.request_timeout()));
    }
  }
  return latest_;
}

// Returns whether latest_ now starts at `offset` and covers it.
bool ClusterLog::collect(Offset offset, Duration wait) {
  if (spare_.use_count() != 1) spare_ = std::make_shared<Fetched>();
  fetcher().move_to(offset);
  const Offset wanted_end = mode_ == FetchMode::long_poll ? Offset::max() : bounds_.end;
  const std::optional<FetchError> fetch_error =
      fetcher().collect(*spare_, {wait, wanted_end, connections_.headers});
  const bool has_data = !spare_->range.empty();
  if (has_data) latest_.swap(spare_);
  // If records arrived before the error, they are returned, and the next fetch meets the error
  // again.
  if (fetch_error && !has_data) throw_unless_retriable(*fetch_error, offset);
  if (has_data && latest_->range.end >= wanted_end) spare_.reset();
  return has_data;
}

// Returns only if the fetch is worth retrying, as after a broker's restart.
void ClusterLog::throw_unless_retriable(const FetchError& fetch_error, Offset offset) {
  if (is_transient(fetch_error.code)) return;
  if (fetch_error.code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
      is_missing_topic(fetch_error.code)) {
    look_up_bounds();
    if (offset < bounds_.begin || offset > bounds_.end) throw out_of_range(offset, bounds_);
    return;
  }
  const Error error = connections_.pool(mode_).client().failure(
      "read " + describe(), fetch_error.code, fetch_error.detail.c_str());
  const bool damaged = fetch_error.code == RD_KAFKA_RESP_ERR__BAD_MSG ||
                       fetch_error.code == RD_KAFKA_RESP_ERR__BAD_COMPRESSION;
  throw_for(fetch_error.code, damaged ? Error(ErrorKind::damaged, error.message()) : error);
}

void ClusterLog::look_up_bounds() {
  const PartitionId partition = id();
  try {
    bounds_ = connections_.cluster.bounds(topic(), {&partition, 1}).front();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found) throw;
    deletion_ = deleted_from_cluster(topic(), connections_.cluster.config().name());
    throw Error(*deletion_);
  }
}

}  // namespace bark
