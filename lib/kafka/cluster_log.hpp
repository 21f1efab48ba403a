#pragma once

#include <map>
#include <memory>
#include <optional>

#include "kafka/cluster.hpp"
#include "kafka/fetcher.hpp"
#include "partition/partition_log.hpp"

namespace bark {

class ClusterLog;

// What the logs of one source share.
struct ClusterReading {
  ClusterReading(const ClusterConfig& config, HeaderUse use) : cluster(config), headers(use) {}

  // Made on first use, when the number of logs is known.
  [[nodiscard]] FetchPool& pool(FetchPace pace);

  Cluster cluster;
  HeaderUse headers;
  std::map<FetchPace, FetchPool> pools;
  // Those that are open, each with its token if it is watched.
  std::map<const PartitionLog*, std::pair<ClusterLog*, std::optional<std::size_t>>> logs;
};

// One partition on a cluster, as a consumer of committed records sees it. Its cursors share one
// stream and the last records that came by it, so to go back a little costs no fetch.
class ClusterLog final : public PartitionLog {
 public:
  ClusterLog(ClusterReading& reading, const PartitionName& name, OffsetRange bounds);
  ~ClusterLog() override;

  [[nodiscard]] OffsetRange bounds() const override { return bounds_; }
  void refresh() override;
  [[nodiscard]] std::unique_ptr<RecordCursor> open(Offset from) override;
  [[nodiscard]] std::vector<OffsetRange> narrow(OffsetRange range, TimeRange times) override;

  // From the first call on, new records come unasked, and refresh() takes the end from them at no
  // cost. True if there is something for it to take.
  [[nodiscard]] bool follow();

 private:
  class Cursor;

  [[nodiscard]] Fetcher& fetcher();
  [[nodiscard]] bool is_read_to_end() const { return reader_at_ >= bounds_.end; }
  // Holds `offset`, which is below the end.
  [[nodiscard]] std::shared_ptr<const Fetched> fetch(Offset offset);
  [[nodiscard]] bool collect(Offset offset, Duration wait);
  void judge(const FetchFault& fault, Offset offset);
  void look_up_bounds();

  ClusterReading& reading_;
  OffsetRange bounds_;
  std::optional<Error> deletion_;  // of the topic, once it is seen
  FetchPace pace_ = FetchPace::on_demand;
  Fetcher* fetcher_ = nullptr;
  Offset reader_at_ = Offset::max();  // the position of the cursor that was last used, if it lives
  std::shared_ptr<Fetched> latest_ = std::make_shared<Fetched>();
  std::shared_ptr<Fetched> spare_;  // the one before, for its memory
};

}  // namespace bark
