#include "kafka/cluster_transaction.hpp"

#include "base/random.hpp"

namespace bark {
namespace {

int timeout_ms_of(const Client& client) {
  return static_cast<int>(client.request_timeout().count());
}

Error transaction_failure(const Client& client, std::string_view task,
                          const rd_kafka_error_t& error) {
  return client.failure(task, rdkafka().error_code(&error), rdkafka().error_string(&error));
}

}  // namespace

// Each run has its own id, so that two runs never fence each other. The time-out is the most that a
// broker allows by default (transaction.max.timeout.ms).
void ClusterTransaction::configure(Client::Role& role) {
  role.required.push_back({"transactional.id", "bark-" + random_id()});
  role.defaults.push_back({"transaction.timeout.ms", "900000"});
}

ClusterTransaction::ClusterTransaction(Client& client) : client_(client) {
  Owned<rd_kafka_error_t> error(
      rdkafka().init_transactions(client.handle(), timeout_ms_of(client)));
  if (!error) error.reset(rdkafka().begin_transaction(client.handle()));
  if (error) throw transaction_failure(client, "begin a transaction", *error);
}

// If this fails, the broker aborts the transaction at its time-out.
ClusterTransaction::~ClusterTransaction() {
  constexpr int timeout_ms = 10'000;
  if (is_committed_) return;
  const Owned<rd_kafka_error_t> ignored(rdkafka().abort_transaction(client_.handle(), timeout_ms));
}

void ClusterTransaction::commit() {
  if (is_committed_) return;
  const Owned<rd_kafka_error_t> error(
      rdkafka().commit_transaction(client_.handle(), timeout_ms_of(client_)));
  is_committed_ = !error;
  if (is_committed_) return;
  const Error failure = transaction_failure(client_, "commit the transaction", *error);
  if (rdkafka().error_txn_requires_abort(error.get()) != 0) throw Error(failure);
  throw Error(ErrorCode::outcome_unknown,
              failure.message() + "; outcome unknown: all of the input is stored, or none");
}

}  // namespace bark
