#include "kafka/rdkafka.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace bark {

Rdkafka load_rdkafka(const char* file) {
  const auto require = [](void* found) {
    if (found != nullptr) return found;
    fail(ErrorKind::failure,
         "a Kafka cluster needs librdkafka 2.0 or later: {}; on Debian, install librdkafka1",
         dlerror());  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
  };
  void* library = require(dlopen(file, RTLD_LAZY));
  Rdkafka functions{};
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(require(dlsym(library, name)));
  };
  find(functions.create, "rd_kafka_new");
#define BARK_FIND(name) find(functions.name, "rd_kafka_" #name);
  BARK_RDKAFKA_FUNCTIONS(BARK_FIND)
#undef BARK_FIND
  return functions;
}

const Rdkafka& rdkafka() {
  static const Rdkafka functions = load_rdkafka("librdkafka.so.1");
  return functions;
}

void RdkafkaDeleter::operator()(rd_kafka_t* client) const {
  // A group member has already closed its consumer, while it could still handle a rebalance.
  rdkafka().destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

}  // namespace bark
