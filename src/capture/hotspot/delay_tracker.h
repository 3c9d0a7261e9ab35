// Finds the threads of a live JVM that are late in stopping, and follows each until it has stopped.
#pragma once

#include <chrono>

#include "capture/clock.h"
#include "capture/hotspot/delay.h"
#include "capture/hotspot/stop_requests.h"
#include "capture/hotspot/task_probe.h"

namespace culprit::hotspot {

class DelayTracker {
 public:
  // Throws CaptureError if this JVM cannot be watched.
  explicit DelayTracker(const Target& target);

  // To be called many times a second. Throws CaptureError if the JVM's state cannot be read just now.
  void look();
  [[nodiscard]] bool is_stalled() const;
  // So far, with the delays that are still going on.
  [[nodiscard]] std::string evidence() const;

 private:
  struct Followed {
    Delay delay;
    std::optional<uint64_t> safepoint;
    int task = 0;
    TaskReading first;
    double last_seen = 0;
    double next_inspection = 0;  // in seconds of delay
  };

  [[nodiscard]] double now() const;
  [[nodiscard]] bool is_late(Address thread, std::optional<uint64_t> safepoint) const;
  [[nodiscard]] bool has_arrived(Address thread, const TaskReading& reading) const;
  void scan(std::optional<uint64_t> safepoint);
  void begin_following(Address thread, std::optional<uint64_t> safepoint);
  // False once the thread has stopped.
  bool follow(Address thread, Followed& followed);
  void identify(Address thread, Followed& followed) const;
  void inspect(Address thread, Followed& followed, char state);
  std::optional<Whereabouts> find_in_java(const Followed& followed, char state);
  void keep(Delay delay);

  const Target& target_;
  std::shared_ptr<const ProcessMemory> memory_;
  Vm vm_;
  JavaThreads threads_;
  StopRequests requests_;
  TaskProbe tasks_;
  Stopwatch stopwatch_;
  WatchSummary summary_;
  std::optional<uint64_t> last_pending_;
  std::optional<uint64_t> last_scanned_;
  double next_scan_ = 0;
  std::map<Address, Followed> followed_;
  std::vector<Delay> delays_;
};

}  // namespace culprit::hotspot
