// The delays that a live capture watched, sorted by the code that caused them.
#pragma once

#include "model/incident.h"

namespace culprit {

// Delays in one place, which the late threads spent running or waiting in the kernel, and not just without a CPU.
struct Holdup {
  std::vector<const WatchedDelay*> delays;
  const WatchedDelay* worst = nullptr;
  double own_seconds = 0;     // in which they ran or waited in the kernel
  double stalled_share = 0;   // of the watch, in which the process stood still for safepoints that it needed itself
  bool is_in_kernel = false;  // for most of their own time
  bool is_alarming = false;
};

// The worst first. Those that are too short to matter are left out.
std::vector<Holdup> holdups_of(const Process& process);
// The longest delay of a thread that had no CPU for most of it.
const WatchedDelay* longest_starved_delay(const Process& process);
// Whether a thread of this name is late, so that dumps and samples show it only after the code that takes its time.
bool is_late_thread(const Process& process, Symbol name);
// Whether a safepoint of this name serves a thread dump, a recording or the like.
bool is_examining_operation(std::string_view operation);
// Whether the process would have had to stop without anybody examining it, as far as can be told.
bool is_own_safepoint(const WatchedDelay& delay);

}  // namespace culprit
