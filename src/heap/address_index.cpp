#include "heap/address_index.h"

#include <algorithm>

#include "base/failure.h"

namespace culprit {

AddressIndex::Page& AddressIndex::page_for(uint64_t key) {
  const std::scoped_lock lock(mutex_);
  if (Page** known = find_in(by_key_, key)) return **known;
  if (pages_.size() == most_pages_) throw Shortage("has addresses that lie too far apart for any heap");
  Page& page = pages_.emplace_back();
  page.key = key;
  return *(by_key_[key] = ordered_.emplace_back(&page));
}

const AddressIndex::Page& AddressIndex::page_at(uint64_t key) const {
  static const Page empty;
  Page* const* page = find_in(by_key_, key);
  return page != nullptr ? **page : empty;
}

uint64_t AddressIndex::seal() {
  std::ranges::sort(ordered_, {}, &Page::key);
  uint64_t count = 0;
  for (Page* page : ordered_) {
    for (Cell& cell : page->cells) {
      cell.first = static_cast<ObjectId>(count + 1);
      count += static_cast<unsigned>(std::popcount(cell.bits));
    }
  }
  return count;
}

uint64_t AddressIndex::address_of(ObjectId object) const {
  const auto next =
      std::ranges::upper_bound(ordered_, object, {}, [](const Page* page) { return page->cells[0].first; });
  if (next == ordered_.begin()) return 0;
  const Page& page = **(next - 1);
  const auto* cell = std::ranges::upper_bound(page.cells, object, {}, &Cell::first) - 1;
  uint32_t bits = cell->bits;
  for (ObjectId before = cell->first; before < object; ++before) bits &= bits - 1;
  const auto cell_number = static_cast<uint64_t>(cell - page.cells.data());
  return bits == 0
             ? 0
             : (page.key * page_places + cell_number * cell_places + static_cast<unsigned>(std::countr_zero(bits)))
                   << shift_;
}

}  // namespace culprit
