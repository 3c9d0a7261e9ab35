#pragma once

#include <optional>
#include <vector>

#include "input/source.h"

namespace culprit {

// The JVM compresses a heap dump in blocks, each a gzip member of its own, which can therefore be read side by side.
class BlockGzip {
 public:
  // Nothing unless the first member says that it is such a block.
  static std::optional<BlockGzip> open(Source& packed, size_t jobs);

  // Returns 0 at the first member that is no whole block, which is left in the source.
  size_t read(std::span<char> buffer);

 private:
  BlockGzip(Source& packed, size_t block_bytes, size_t jobs)
      : packed_(&packed), block_bytes_(block_bytes), jobs_(jobs) {}
  void read_batch();

  struct Block {
    size_t start = 0;
    size_t end = 0;  // 0 if no member starts there
    std::vector<char> buffer;
    std::string_view unread;
  };

  Source* packed_;
  size_t block_bytes_;
  size_t jobs_;
  std::vector<Block> blocks_;
  size_t next_ = 0;
};

}  // namespace culprit
