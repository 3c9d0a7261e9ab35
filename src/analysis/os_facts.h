#pragma once

#include <optional>
#include <vector>

#include "model/incident.h"

namespace culprit {

// What all samples of the operating system say about one thread.
struct TaskFacts {
  const Task* latest = nullptr;
  Symbol latest_path;
  std::optional<double> birth_seconds;  // since the process started
  std::optional<double> cpu_share;      // of one core, between the first and last `top`, or within the only one
  std::optional<double> queued_share;   // of the time that it wanted a CPU, the part that it waited for one
  bool has_run = false;                 // its CPU time rose between two samples of one tool
  size_t samples = 0;                   // that give its state
  size_t runnable_samples = 0;
};

class OsFacts {
 public:
  explicit OsFacts(const Process& process);

  [[nodiscard]] const TaskFacts* task(std::optional<uint32_t> native_id) const;
  [[nodiscard]] bool has_tasks() const { return !tasks_.empty(); }
  // All readings of a gauge, in the order of the evidence.
  [[nodiscard]] std::vector<const Gauge*> readings(GaugeKind kind) const;
  [[nodiscard]] const Gauge* latest(GaugeKind kind) const;
  [[nodiscard]] const Gauge* lowest(GaugeKind kind) const;
  // How long the process had run when its tasks' start times were taken.
  [[nodiscard]] std::optional<double> uptime_seconds() const { return uptime_seconds_; }

 private:
  void add_births(const OsSample& sample);
  void add_cpu_use(const OsSample& sample, const OsSample* first_of_kind);

  const Process& process_;
  HashMap<uint32_t, TaskFacts> tasks_;
  std::optional<double> uptime_seconds_;
};

}  // namespace culprit
