#include "capture/outside/thread_clocks.h"

#include <thread>

#include "base/scan.h"

namespace culprit::hotspot {

std::map<int, KernelThread> ThreadClocks::read() {
  const double uptime = leading_decimal(read_host_file("/proc/uptime")).value_or(0);
  before_ = TaskProbe(target_).read_all();
  const TaskReading* first = find_in(before_, target_.inner_pid());
  std::map<int, KernelThread> threads;
  for (const auto& [id, reading] : before_) {
    KernelThread& thread = threads[id] = {first != nullptr && reading.name == first->name ? "" : reading.name,
                                          reading.cpu_seconds, std::max(0.0, uptime - reading.start_seconds)};
    if (thread.cpu_seconds) *thread.cpu_seconds -= caused_seconds_[{id, reading.start_seconds}];
  }
  return threads;
}

void ThreadClocks::discount_stop() {
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  // A thread that has used more has done work of its own.
  constexpr double most_caused_seconds = 0.002;
  for (const auto& [id, reading] : TaskProbe(target_).read_all()) {
    const TaskReading* earlier = find_in(before_, id);
    const double used = earlier == nullptr ? 0 : reading.cpu_seconds.value_or(0) - earlier->cpu_seconds.value_or(0);
    if (used > 0 && used < most_caused_seconds) caused_seconds_[{id, reading.start_seconds}] += used;
  }
}

}  // namespace culprit::hotspot
