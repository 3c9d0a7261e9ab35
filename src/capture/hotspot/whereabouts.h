// Where a thread is that has not reached a safepoint.
#pragma once

#include "capture/hotspot/thread_stop.h"
#include "model/safepoint_watch.h"

namespace culprit::hotspot {

struct NamedFrame {
  SourcePlace place;
  bool is_inlined = false;
  uint64_t tier = 0;
};

struct Whereabouts {
  LoopBasis basis = LoopBasis::none;
  std::string stub;  // what the innermost frame has called without leaving Java code
  std::vector<SourcePlace> candidates;
  std::vector<NamedFrame> frames;  // innermost first
};

// The callers are read after the thread has run on. They stand as long as it stays late, since a return is a poll.
Whereabouts whereabouts_in_java(const Vm& vm, const ThreadSnapshot& snapshot);
Whereabouts whereabouts_in_vm(const Vm& vm, Address thread);

}  // namespace culprit::hotspot
