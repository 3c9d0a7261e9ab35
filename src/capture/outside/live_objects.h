// Finds the objects in a copy of a heap by following references from its roots, as a collector would.
//
// Unlike a walk from one object to the next, this never meets a half-made object, a gap, or garbage whose class is
// gone, and it is the same for every collector. Each reference must lead to a known class and an object that fits its
// space.
#pragma once

#include <bit>

#include "capture/outside/heap_classes.h"
#include "capture/outside/heap_copy.h"
#include "capture/outside/heap_roots.h"

namespace culprit::hotspot {

struct LiveObject {
  Address address = 0;
  uint64_t offset = 0;
  const HeapClass* type = nullptr;
  uint64_t length = 0;  // of an array
  uint64_t bytes = 0;
};

class LiveObjects {
 public:
  struct Tally {
    uint64_t objects = 0;
    uint64_t bytes = 0;
  };

  // It keeps references to the first two. Throws Shortage.
  LiveObjects(const HeapCopy& heap, const HeapClasses& classes, const ObjectFormat& format, uint64_t alignment,
              Workspace& workspace);

  // Leaves only the roots that lead to an object, and adds those in the stacks of virtual threads.
  void trace(std::vector<HeapRoot>& roots);

  [[nodiscard]] const HeapCopy& heap() const { return heap_; }
  [[nodiscard]] const ObjectFormat& format() const { return format_; }
  // By the serial number of the class.
  [[nodiscard]] const std::vector<Tally>& tallies() const { return tallies_; }
  // References that lead to no object.
  [[nodiscard]] uint64_t broken() const { return broken_; }
  // Whether a collector has given an object a new place.
  [[nodiscard]] bool has_moving_object() const { return has_moving_object_; }

  // The live object that a pointer refers to, or 0.
  [[nodiscard]] Address live(Address pointer) const {
    const auto place = place_of(pointer);
    return place && is_marked(place->offset) ? place->address : 0;
  }
  // The same for the field or element at this offset.
  [[nodiscard]] Address live_at(uint64_t offset) const { return live(pointer_at(offset)); }
  // Nothing unless it is live.
  [[nodiscard]] std::optional<LiveObject> find(Address pointer) const;

  // In the order of their addresses.
  template <class Visit>
  void for_each(Visit visit) const {
    const HeapCopy::Part* part = heap_.parts().data();
    for (uint64_t index = 0; index < marks_.size(); ++index) {
      for (uint64_t bits = marks_[index]; bits != 0; bits &= bits - 1) {
        const uint64_t offset = (index * 64 + static_cast<uint64_t>(std::countr_zero(bits))) * word_size;
        while (offset - part->offset >= part->end - part->start) ++part;
        visit(object_at({part->start + (offset - part->offset), offset, part->end}));
      }
    }
  }

 private:
  struct Place {
    Address address = 0;
    uint64_t offset = 0;
    Address limit = 0;  // the end of its space
  };
  struct Elements {
    uint64_t offset = 0;
    uint64_t end = 0;
  };

  [[nodiscard]] Address pointer_at(uint64_t offset) const {
    return format_.references ? format_.references->expand(heap_.value_at<uint32_t>(offset))
                              : heap_.value_at<uint64_t>(offset);
  }
  [[nodiscard]] std::optional<Place> place_as_it_is(Address pointer) const {
    const HeapCopy::Part* part = (pointer & (alignment_ - 1)) == 0 ? heap_.part_of(pointer) : nullptr;
    return part == nullptr ? std::nullopt
                           : std::optional(Place{pointer, part->offset + (pointer - part->start), part->end});
  }
  [[nodiscard]] std::optional<Place> place_of(Address pointer) const {
    const auto place = place_as_it_is(pointer);
    const Address copy =
        place && format_.has_copies ? ObjectFormat::forwarding_in(heap_.value_at<uint64_t>(place->offset)) : 0;
    return copy != 0 ? place_as_it_is(copy) : place;
  }
  [[nodiscard]] bool is_marked(uint64_t offset) const {
    return (marks_[offset / 512] >> (offset / word_size % 64) & 1U) != 0;
  }
  void flip_mark(uint64_t offset) { marks_[offset / 512] ^= uint64_t{1} << (offset / word_size % 64); }

  // Without a type if it makes no sense.
  [[nodiscard]] LiveObject object_at(const Place& place) const;
  [[nodiscard]] uint64_t bytes_of_chunk(const LiveObject& chunk) const;
  void reach(Address pointer);
  void scan(const Place& place);
  void scan_statics(const LiveObject& mirror);
  void drain();
  void add_chunk_roots(const LiveObject& chunk, std::vector<HeapRoot>& roots) const;

  const HeapCopy& heap_;
  const HeapClasses& classes_;
  ObjectFormat format_;
  uint64_t alignment_;
  LargeArray<uint64_t> marks_;
  std::vector<Place> unscanned_;
  std::vector<Elements> unscanned_elements_;
  std::vector<LiveObject> unscanned_chunks_;
  std::vector<Tally> tallies_;
  uint64_t broken_ = 0;
  bool has_moving_object_ = false;
};

}  // namespace culprit::hotspot
