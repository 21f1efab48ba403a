#pragma once

#include <memory>
#include <span>
#include <string>

#include "codec/stream_decoder.hpp"

namespace bark {

// Decompresses an input that starts as gzip or zstd does, and leaves any other input as it is.
class Decompressor {
 public:
  // `name` is for messages.
  explicit Decompressor(std::string name) : name_(std::move(name)) {}

  // Whether later bytes need not pass through, because the input is not compressed.
  [[nodiscard]] bool is_transparent() const { return is_decided_ && !decoder_; }
  // Takes the input's next bytes, or none at its end.
  void add(std::string_view bytes);
  // Returns 0 once all that was added has been read. Throws if the input ended inside a member.
  [[nodiscard]] std::size_t read(std::span<char> into);

 private:
  std::string name_;
  std::string bytes_;
  std::string_view rest_;  // of bytes_
  std::unique_ptr<StreamDecoder> decoder_;
  bool is_decided_ = false;
  bool has_ended_ = false;
};

}  // namespace bark
