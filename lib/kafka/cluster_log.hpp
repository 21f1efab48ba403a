#pragma once

#include <map>
#include <memory>
#include <optional>

#include "kafka/cluster.hpp"
#include "kafka/fetcher.hpp"
#include "partition/partition_log.hpp"

namespace bark {

class ClusterLog;

// The connections that all partitions of one cluster source share.
struct ClusterConnections {
  struct OpenLog {
    ClusterLog* log;
    std::optional<std::size_t> token;  // if the log is watched
  };

  ClusterConnections(const ClusterConfig& config, HeaderUse use) : cluster(config), headers(use) {}

  // A pool is created on first use, when the number of logs is known.
  [[nodiscard]] FetchPool& pool(FetchMode mode);

  Cluster cluster;
  HeaderUse headers;
  std::map<FetchMode, FetchPool> pools;
  std::map<const PartitionLog*, OpenLog> logs;
};

// One partition on a cluster, as a read_committed consumer sees it. Its cursors share one stream
// and the last records fetched, so seeking back a little needs no fetch.
class ClusterLog final : public PartitionLog {
 public:
  ClusterLog(ClusterConnections& connections, const PartitionName& name, OffsetRange bounds);
  ~ClusterLog() override;

  [[nodiscard]] OffsetRange bounds() const override { return bounds_; }
  void refresh() override;
  [[nodiscard]] std::unique_ptr<RecordCursor> open(Offset from) override;
  [[nodiscard]] std::vector<OffsetRange> narrow(OffsetRange range, TimeRange times) override;

  // Switches to long polling, after which refresh() learns the end from the fetched records, with
  // no request. Returns whether refresh() would find anything new.
  [[nodiscard]] bool follow();

 private:
  class Cursor;

  [[nodiscard]] Fetcher& fetcher();
  [[nodiscard]] bool is_read_to_end() const { return reader_at_ >= bounds_.end; }
  // The result covers `offset`, which must be below the end.
  [[nodiscard]] std::shared_ptr<const Fetched> fetch(Offset offset);
  [[nodiscard]] bool collect(Offset offset, Duration wait);
  void throw_unless_retriable(const FetchError& fetch_error, Offset offset);
  void look_up_bounds();

  ClusterConnections& connections_;
  OffsetRange bounds_;
  std::optional<Error> deletion_;  // of the topic, once it is seen
  FetchMode mode_ = FetchMode::on_demand;
  Fetcher* fetcher_ = nullptr;
  Offset reader_at_ = Offset::max();  // the position of the cursor that was last used, if it lives
  std::shared_ptr<Fetched> latest_ = std::make_shared<Fetched>();
  std::shared_ptr<Fetched> spare_;  // the previous latest_, kept to reuse its memory
};

}  // namespace bark
