#include "capture/page_cache.h"

#include <algorithm>

namespace culprit {

bool PageCache::read(uint64_t address, std::span<char> buffer) {
  // It may share a memory limit with the process.
  constexpr size_t most_pages = 16'384;
  while (!buffer.empty()) {
    const uint64_t start = address - address % page_bytes;
    const std::unique_ptr<Page>* page = find_in(pages_, start);
    if (page == nullptr) {
      auto fresh = std::make_unique_for_overwrite<Page>();
      if (!source_(start, *fresh)) return false;
      if (pages_.size() >= most_pages) forget();
      page = &(pages_[start] = std::move(fresh));
    }
    const size_t size = std::min(buffer.size(), start + page_bytes - address);
    std::copy_n((*page)->begin() + (address - start), size, buffer.begin());
    buffer = buffer.subspan(size);
    address += size;
  }
  return true;
}

}  // namespace culprit
