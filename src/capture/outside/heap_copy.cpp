#include "capture/outside/heap_copy.h"

#include "base/parallel.h"
#include "input/limits.h"

namespace culprit::hotspot {

HeapCopy::HeapCopy(const std::vector<Space>& spaces, const ReadMemory& memory, Workspace& workspace) {
  constexpr uint64_t piece_bytes = 4 * mebibyte;
  std::vector<Part> pieces;
  for (const Space& space : spaces) {
    for (Address start = space.start; start < space.end; start += piece_bytes)
      pieces.push_back({start, std::min(start + piece_bytes, space.end), size_ + (start - space.start)});
    first_parts_.resize(((space.end - 1 - spaces.front().start) >> granule_shift) + 1,
                        static_cast<uint32_t>(parts_.size()));
    parts_.push_back({space.start, space.end, size_});
    size_ += space.end - space.start;
  }
  bytes_ = {workspace, size_ + 3 * word_size};
  std::atomic<uint64_t> unread = 0;
  // The program stands still, so its cores are free.
  parallel_for(pieces.size(), 0, [&](size_t index) {
    const Part& piece = pieces[index];
    if (!memory(piece.start, {bytes_.data() + piece.offset, piece.end - piece.start}))
      unread += piece.end - piece.start;
  });
  unread_bytes_ = unread;
}

}  // namespace culprit::hotspot
