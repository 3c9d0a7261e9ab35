// Finds the loop in the source that a loop in compiled code came from.
//
// Such a loop may have been inlined from another method and have left no position at all, and the next position is in
// whatever runs after it. So the bytecodes of the compiled method, and of all that it calls without a real call, are
// searched for loops between the landmarks on either side.
#pragma once

#include "capture/hotspot/code_cache.h"
#include "model/safepoint_watch.h"

namespace culprit::hotspot {

struct Location {
  LoopBasis basis = LoopBasis::none;
  // That of the loop's head if the loop is known, else the last known place before the instruction. It starts with the
  // compiled method.
  Position position;
  // For `LoopBasis::unplaced`: the heads of the loops that it could be.
  std::vector<Scope> candidates;
};

// `is_running` is false if the instruction at `pc` is a call of a stub or of native code, which has not yet returned.
Location locate(const Vm& vm, const Nmethod& code, Address pc, bool is_running);

}  // namespace culprit::hotspot
