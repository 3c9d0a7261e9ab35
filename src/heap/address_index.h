#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "base/hash.h"

namespace culprit {

// An object's rank by address, from 1.
using ObjectId = uint32_t;
inline constexpr ObjectId no_object = 0;

// Numbers objects by one bit for each possible address, and the count of the bits before it.
class AddressIndex {
 public:
  struct Cell {
    uint32_t bits = 0;
    ObjectId first = 0;
  };
  static constexpr uint64_t cell_places = 32;
  static constexpr uint64_t page_cells = 1024;
  static constexpr uint64_t page_places = cell_places * page_cells;
  struct Page {
    uint64_t key = 0;
    std::array<Cell, page_cells> cells{};
  };

  // Addresses are multiples of two to the power of `shift`.
  AddressIndex(unsigned shift, size_t most_pages) : shift_(shift), most_pages_(most_pages) {}

  // Adds addresses from one thread. They are all in once it is destroyed. Throws Shortage.
  class Writer {
   public:
    explicit Writer(AddressIndex& index) : index_(index) {}
    ~Writer() { flush(); }
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    void add(uint64_t address) {
      const uint64_t place = address >> index_.shift_;
      if (place / cell_places != cell_) move_to(place / cell_places);
      bits_ |= 1U << (place % cell_places);
    }

   private:
    void move_to(uint64_t cell) {
      flush();
      if (page_ == nullptr || page_->key != cell / page_cells) {
        Page*& known = known_[cell / page_cells];
        page_ = known = known != nullptr ? known : &index_.page_for(cell / page_cells);
      }
      cell_ = cell;
    }
    void flush() {
      if (bits_ != 0)
        std::atomic_ref(page_->cells[cell_ % page_cells].bits)
            .fetch_or(std::exchange(bits_, 0), std::memory_order_relaxed);
    }

    AddressIndex& index_;
    HashMap<uint64_t, Page*> known_;
    Page* page_ = nullptr;
    uint64_t cell_ = UINT64_MAX;
    uint32_t bits_ = 0;
  };

  // Looks addresses up from one thread.
  class Reader {
   public:
    explicit Reader(const AddressIndex& index) : index_(index) {}

    // Where to look, so that the caller can have it fetched ahead. Never null.
    const Cell* cell_of(uint64_t address) {
      const uint64_t cell = (address >> index_.shift_) / cell_places;
      const uint64_t key = cell / page_cells;
      std::pair<uint64_t, const Page*>& recent = recent_[key % recent_.size()];
      if (recent.second == nullptr || recent.first != key) recent = {key, &index_.page_at(key)};
      return &recent.second->cells[cell % page_cells];
    }
    [[nodiscard]] ObjectId find_in_cell(const Cell& cell, uint64_t address) const {
      const uint64_t place = address >> index_.shift_;
      const uint32_t bit = 1U << (place % cell_places);
      const bool is_object = (cell.bits & bit) != 0 && place << index_.shift_ == address;
      return is_object ? cell.first + static_cast<ObjectId>(std::popcount(cell.bits & (bit - 1))) : no_object;
    }
    ObjectId find(uint64_t address) { return find_in_cell(*cell_of(address), address); }

   private:
    const AddressIndex& index_;
    std::vector<std::pair<uint64_t, const Page*>> recent_{4096};
  };

  Page& page_for(uint64_t key);
  // Numbers the objects, and returns how many there are.
  uint64_t seal();

  [[nodiscard]] ObjectId find(uint64_t address) const { return Reader(*this).find(address); }
  [[nodiscard]] uint64_t address_of(ObjectId object) const;
  [[nodiscard]] unsigned shift() const { return shift_; }
  [[nodiscard]] const std::vector<Page*>& pages() const { return ordered_; }

  // Calls `visit(object, address)` in ascending order.
  template <class Visit>
  void for_each(const Page& page, Visit visit) const {
    ObjectId object = page.cells[0].first;
    for (uint64_t cell = 0; cell < page_cells; ++cell) {
      for (uint32_t bits = page.cells[cell].bits; bits != 0; bits &= bits - 1)
        visit(object++, (page.key * page_places + cell * cell_places + static_cast<unsigned>(std::countr_zero(bits)))
                            << shift_);
    }
  }

 private:
  [[nodiscard]] const Page& page_at(uint64_t key) const;

  unsigned shift_;
  size_t most_pages_;
  std::mutex mutex_;
  std::deque<Page> pages_;
  HashMap<uint64_t, Page*> by_key_;
  std::vector<Page*> ordered_;
};

}  // namespace culprit
