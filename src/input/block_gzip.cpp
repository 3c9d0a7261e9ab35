#include "input/block_gzip.h"

#include <libdeflate.h>

#include <cstring>

#include "base/parallel.h"
#include "base/scan.h"
#include "input/limits.h"

namespace culprit {

std::optional<BlockGzip> BlockGzip::open(Source& packed, size_t jobs) {
  constexpr size_t comment_offset = 10;
  std::string_view comment = packed.peek(64);
  comment.remove_prefix(std::min(comment.size(), comment_offset));
  const auto bytes = take(comment, "HPROF BLOCKSIZE=") ? take_integer(comment) : std::nullopt;
  return bytes > 0U && bytes <= mebibyte ? std::optional(BlockGzip(packed, *bytes, jobs)) : std::nullopt;
}

void BlockGzip::read_batch() {
  constexpr size_t batch_blocks = 16;
  const std::string_view input = packed_->peek(batch_blocks / 4 * mebibyte);
  // Members do not give their size, so each place that looks like a header is tried.
  constexpr std::string_view header("\x1f\x8b\x08\0\0\0\0\0", 8);
  blocks_.resize(batch_blocks);
  size_t start = 0;
  for (Block& block : blocks_) {
    block.start = start;
    const void* found = start < input.size()
                            ? memmem(input.data() + start + 1, input.size() - start - 1, header.data(), header.size())
                            : nullptr;
    start = found != nullptr ? static_cast<size_t>(static_cast<const char*>(found) - input.data()) : input.size();
  }
  parallel_for(blocks_.size(), jobs_, [&](size_t index) {
    Block& block = blocks_[index];
    block.buffer.resize(block_bytes_);
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decoder(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    size_t used = 0;
    size_t size = 0;
    const bool is_whole =
        decoder != nullptr &&
        libdeflate_gzip_decompress_ex(decoder.get(), input.data() + block.start, input.size() - block.start,
                                      block.buffer.data(), block_bytes_, &used, &size) == LIBDEFLATE_SUCCESS;
    block.end = is_whole ? block.start + used : 0;
    block.unread = {block.buffer.data(), is_whole ? size : 0};
  });
  size_t end = 0;
  for (Block& block : blocks_) {
    const bool follows = block.start == end && block.end != 0;
    follows ? void(end = block.end) : void(block.unread = {});
  }
  packed_->consume(end);
  next_ = 0;
  if (end == 0) block_bytes_ = 0;
}

size_t BlockGzip::read(std::span<char> buffer) {
  while (block_bytes_ != 0) {
    if (next_ == blocks_.size()) read_batch();
    std::string_view& unread = blocks_[next_].unread;
    const size_t size = unread.copy(buffer.data(), buffer.size());
    unread.remove_prefix(size);
    if (size > 0) return size;
    ++next_;
  }
  return 0;
}

}  // namespace culprit
