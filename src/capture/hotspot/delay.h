// One thread's delay in stopping, and the text that `formats/safepoint_watch` reads.
#pragma once

#include "capture/hotspot/java_threads.h"
#include "capture/hotspot/whereabouts.h"

namespace culprit::hotspot {

struct Delay {
  double at_seconds = 0;  // into the watch
  StopRequest request = StopRequest::unknown;
  std::string operation;
  bool has_ended = false;

  int native_id = 0;
  ThreadIdentity identity;  // may be empty
  bool is_in_vm = false;
  DelayTimes times;

  Whereabouts whereabouts;
  std::string obstacle;  // why they are not known
};

struct WatchSummary {
  pid_t pid = 0;
  std::string version;
  double seconds = 0;
  std::optional<bool> polls_in_counted_loops;
  double cpu_seconds = 0;  // of the watch itself
  size_t stops = 0;
  double longest_stop_seconds = 0;
};

std::string watch_text(const WatchSummary& summary, const std::vector<Delay>& delays);

}  // namespace culprit::hotspot
