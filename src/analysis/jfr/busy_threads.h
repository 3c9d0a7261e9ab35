#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/jfr/recording_facts.h"

namespace culprit {

using Samples = std::vector<const ThreadEvent*>;

// What each thread did with the CPU.
class BusyThreads {
 public:
  explicit BusyThreads(const RecordingFacts& recording);

  Groups<uint32_t, Samples> samples;  // by the thread's id, in time order

  // The thread's share of one core over the readings that cover this time. Nothing if there is none; threads that did
  // next to nothing have none of their own.
  [[nodiscard]] std::optional<double> core_share(uint32_t thread, double from, double to) const;
  // The CPU time that it used over those readings.
  [[nodiscard]] std::optional<double> cpu_seconds(uint32_t thread, double from, double to) const;

 private:
  // The CPU time, and the time that the readings cover.
  [[nodiscard]] std::optional<std::pair<double, double>> use_of(uint32_t thread, double from, double to) const;

  std::vector<double> reading_times_;
  HashMap<uint32_t, std::vector<const ThreadLoad*>> loads_;
  double processors_;
};

// Those of the samples, which are in time order, that lie in this time.
std::span<const ThreadEvent* const> samples_between(const Samples& samples, double from, double to);

// The innermost frame whose method most samples are in, called from the same place.
struct SharedFrame {
  const ThreadEvent* sample = nullptr;  // one at the commonest line
  Depth depth = 0;
  size_t samples = 0;
  std::vector<uint32_t> lines;  // commonest first

  [[nodiscard]] const Frame* frame() const { return sample->stack->frames[depth]; }
};
std::optional<SharedFrame> frame_shared_by(std::span<const ThreadEvent* const> samples, double least_share);

}  // namespace culprit
