#pragma once

#include "kafka/client.hpp"

namespace bark {

// One Kafka transaction around all that a producer sends. Unless it was committed, the destructor
// aborts it, so that readers need not wait for its time-out. `client` must outlive it.
class ClusterTransaction {
 public:
  // Adds the settings that the client needs.
  static void configure(Client::Role& role);

  explicit ClusterTransaction(Client& client);
  ClusterTransaction(const ClusterTransaction&) = delete;
  ClusterTransaction& operator=(const ClusterTransaction&) = delete;
  ~ClusterTransaction();

  // Call once every record is delivered. Throws ErrorCode::outcome_unknown unless the transaction
  // is known to have failed.
  void commit();
  [[nodiscard]] bool is_committed() const { return is_committed_; }

 private:
  Client& client_;
  bool is_committed_ = false;
};

}  // namespace bark
