// Where each collector keeps its objects.
#pragma once

#include <vector>

#include "capture/hotspot/vm.h"

namespace culprit::hotspot {

struct Space {
  Address start = 0;
  Address end = 0;
};

// The parts of the heap that are in use, in order and apart. Throws CaptureError for a collector that is not known.
std::vector<Space> spaces_in_use(const Vm& vm);
uint64_t bytes_in(const std::vector<Space>& spaces);

// The byte that is set while a collection has the program paused.
Address collection_flag(const Vm& vm);

}  // namespace culprit::hotspot
