// Any text as a file of Kafka client properties: it is accepted, or refused as a usage error.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "kafka/cluster_config.hpp"
#include "support/scratch.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bark;
  ClusterConfig config("localhost:9092", real_context());
  try {
    config.add_file({reinterpret_cast<const char*>(data), size}, "client.properties");
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage) std::abort();
  }
  return 0;
}
