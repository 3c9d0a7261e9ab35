// The objects that the frames of a stopped thread hold, and those that they have locked.
#pragma once

#include "capture/hotspot/frames.h"
#include "capture/hotspot/objects.h"
#include "capture/hotspot/oop_maps.h"

namespace culprit::hotspot {

struct HeldObject {
  Address object = 0;
  size_t activation = 0;
  size_t inlined = 0;     // the scope within it, counted from the innermost
  bool is_guess = false;  // a word that may as well be a number, or a pointer from before the last collection
};

class FrameValues {
 public:
  FrameValues(const Vm& vm, const Objects& objects) : vm_(vm), objects_(objects) {}

  // The newest first. A frame lists a monitor from when it begins to ask for it.
  std::vector<HeldObject> monitors(const Walk& walk);
  std::vector<HeldObject> references(const Walk& walk);
  // Each word as a plain pointer, and its halves as compressed ones.
  void add_guesses(std::span<const uint64_t> words, size_t activation, std::vector<HeldObject>& found) const;

 private:
  const std::vector<ScopeSlots>& slots_of(const Site& site);
  const OopMap& map_at(const Blob& blob, Address pc);
  Address value_in(const Activation& activation, const Slot& slot);
  void add_interpreted(const Walk& walk, size_t index, std::vector<HeldObject>& found);
  void add_compiled(const Walk& walk, size_t index, std::vector<HeldObject>& found);

  const Vm& vm_;
  const Objects& objects_;
  std::map<const Site*, std::vector<ScopeSlots>> slots_;
  std::map<const Site*, std::optional<std::vector<bool>>> reference_locals_;
  std::map<Address, OopMap> maps_;
};

}  // namespace culprit::hotspot
