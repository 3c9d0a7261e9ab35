// What generated code tells the collector about a frame at each of its calls.
#pragma once

#include "capture/hotspot/code_cache.h"

namespace culprit::hotspot {

struct OopMap {
  std::vector<Slot> references;
  std::map<uint64_t, uint64_t> saved_registers;  // their distances from the stack pointer, by the JVM's numbers
};

// Empty if there is none for this return address.
OopMap oop_map_at(const Vm& vm, const Blob& blob, Address pc);

}  // namespace culprit::hotspot
