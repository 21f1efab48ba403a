#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "codec/compression.hpp"

namespace bark {

// Returns gzip, zstd or none for a file that starts with `head`. Four bytes are enough.
[[nodiscard]] Codec codec_of_file(std::string_view head);
// Whether more bytes could change that answer.
[[nodiscard]] bool may_become_magic(std::string_view head);

// Decompresses a gzip or zstd file of any size, in bounded memory. It may have several members.
class StreamDecoder {
 public:
  // `name` is for messages.
  [[nodiscard]] static std::unique_ptr<StreamDecoder> open(Codec codec, std::string name);
  StreamDecoder(const StreamDecoder&) = delete;
  StreamDecoder& operator=(const StreamDecoder&) = delete;
  virtual ~StreamDecoder() = default;

  // Consumes bytes from the front of `packed`, and returns how many it has written to `into`. That
  // is 0 only if it needs more input. Malformed data throws ErrorKind::bad_input.
  [[nodiscard]] std::size_t decode(std::string_view& packed, std::span<char> into);
  // Call at the end of the file. Throws ErrorKind::bad_input if the file stops inside a member.
  void check_complete() const;

 protected:
  struct Step {
    std::size_t written = 0;
    bool ends_member = false;
    const char* problem = nullptr;
  };

  StreamDecoder(Codec codec, std::string name) : codec_(codec), name_(std::move(name)) {}
  [[nodiscard]] virtual Step step(std::string_view& packed, std::span<char> into) = 0;

 private:
  Codec codec_;
  std::string name_;
  bool is_inside_member_ = false;
  const char* problem_ = nullptr;  // thrown once the bytes before it have been returned
};

}  // namespace bark
