// The CPU time of each thread, without what culprit has caused. A stop wakes every thread for some microseconds, and
// the proof that a thread is stuck is that it has used none at all.
#pragma once

#include "capture/hotspot/task_probe.h"
#include "capture/outside/stopped_threads.h"

namespace culprit::hotspot {

class ThreadClocks {
 public:
  explicit ThreadClocks(const Target& target) : target_(target) {}

  // Just before a stop.
  std::map<int, KernelThread> read();
  // Just after it. It waits for the threads to fall asleep again.
  void discount_stop();

 private:
  const Target& target_;
  std::map<int, TaskReading> before_;
  std::map<std::pair<int, double>, double> caused_seconds_;  // by id and start
};

}  // namespace culprit::hotspot
