#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "record/batch_builder.hpp"

namespace bark {

// Finishes batches and stores them in the order given. In bulk, other threads do that while the
// caller builds the next ones. A trickle stays on the caller's thread, and pays for none.
class BatchPipeline {
 public:
  // Called for one batch at a time.
  using Store = std::function<void(PartitionId, Batch&)>;

  explicit BatchPipeline(Store store) : store_(std::move(store)) {}
  BatchPipeline(const BatchPipeline&) = delete;
  BatchPipeline& operator=(const BatchPipeline&) = delete;
  // Drops the batches that are not yet being stored.
  ~BatchPipeline();

  // Takes the builder's records, and leaves it empty. Waits while too much is under way. Once a
  // batch has failed, none after it is stored, and this and drain() throw that failure.
  void submit(PartitionId partition, BatchBuilder& builder, const BatchOptions& options);
  // Waits until all is stored.
  void drain();

 private:
  struct Job {
    PartitionId partition;
    BatchBuilder builder;
    BatchOptions options;
  };

  void start_workers(Codec codec);
  void work();
  void run(Job job, std::int64_t ticket, std::unique_lock<std::mutex>& lock);

  Store store_;
  std::mutex mutex_;
  std::condition_variable job_queued_;
  std::condition_variable job_done_;
  std::deque<Job> queue_;
  std::vector<Buffer> spare_;
  std::int64_t submitted_ = 0;
  std::int64_t started_ = 0;
  std::int64_t done_ = 0;
  std::size_t bytes_under_way_ = 0;
  std::size_t bytes_since_drain_ = 0;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace bark
