// What the kernel knows of one thread.
#pragma once

#include "capture/hotspot/frames.h"
#include "capture/target.h"

namespace culprit::hotspot {

struct TaskReading {
  std::string name;  // its first 15 bytes; JDK 8 sets none
  char state = '?';
  double user_seconds = 0;
  double kernel_seconds = 0;
  double queued_seconds = 0;  // ready to run, and without a CPU; 0 if the kernel does not count that
  uint64_t major_faults = 0;
  std::optional<double> cpu_seconds;  // to a nanosecond
  double start_seconds = 0;           // since the host has booted
};

class TaskProbe {
 public:
  explicit TaskProbe(const Target& target) : target_(target) {}

  // The id by which this process knows a thread that the JVM calls `native_id`. They differ across pid namespaces.
  [[nodiscard]] std::optional<int> task_of(int native_id);
  [[nodiscard]] std::optional<TaskReading> read(int task) const;
  // By the JVM's ids.
  [[nodiscard]] std::map<int, TaskReading> read_all() const;
  // Of a thread that waits for a page, which need not be stopped for it. It has no frame pointer.
  [[nodiscard]] std::optional<Registers> faulting_registers(int task) const;

 private:
  [[nodiscard]] std::optional<int> native_id_of(int task) const;

  const Target& target_;
  std::map<int, int> native_ids_;  // by task
};

}  // namespace culprit::hotspot
