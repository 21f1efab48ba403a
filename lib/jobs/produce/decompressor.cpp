#include "jobs/produce/decompressor.hpp"

namespace bark {

void Decompressor::add(std::string_view bytes) {
  has_ended_ = bytes.empty();
  bytes_.erase(0, bytes_.size() - rest_.size());
  bytes_ += bytes;
  rest_ = bytes_;
  if (is_decided_ || (!has_ended_ && may_become_magic(rest_))) return;
  is_decided_ = true;
  const Codec codec = codec_of_file(rest_);
  if (codec != Codec::none) decoder_ = StreamDecoder::open(codec, name_);
}

std::size_t Decompressor::read(std::span<char> into) {
  if (!is_decided_) return 0;
  if (!decoder_) {
    const std::size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return size;
  }
  const std::size_t size = decoder_->decode(rest_, into);
  if (size == 0 && has_ended_) decoder_->check_complete();
  return size;
}

}  // namespace bark
