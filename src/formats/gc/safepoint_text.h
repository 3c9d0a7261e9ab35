// What HotSpot prints about safepoints, with or without the decorators of unified logging:
//
//   Entering safepoint region: ParallelGCFailedAllocation                                       (JDK 9 to 12)
//   Total time for which application threads were stopped: 0.8135 seconds, Stopping threads took: 0.8005 seconds
//   Safepoint "Cleanup", Time since last: 4489 ns, Reaching safepoint: 6133 ns, At safepoint: 77 ns, Total: 6210 ns
//   0.382: ThreadDump     [  8   1   1  ]   [  652   0   652   0   0  ]  1 (PrintSafepointStatistics) #
//   SafepointSynchronize::begin: Threads which did not reach the safepoint: # "batch-1" #8 prio=5 os_prio=0
//   tid=0x00007f30c40e0800 nid=0x46fb runnable
#pragma once

#include <string>

#include "formats/gc/gc_log_builder.h"

namespace culprit {

inline constexpr std::string_view stopped_time_phrase = "Total time for which application threads were stopped: ";

class SafepointText {
 public:
  explicit SafepointText(GcLogBuilder& builder) : builder_(builder) {}

  // Whether `read` wants the message. It is cheap, so that the line's time is only parsed when it is needed.
  [[nodiscard]] bool recognises(std::string_view message) const;
  void read(std::string_view message, const LineTime& time, const Line& line);
  // A row of the statistics, or their titles. `message` is what follows the time.
  bool claim_statistics(std::string_view message, const LineTime& time, uint32_t line);

 private:
  void add(std::optional<double> total, std::optional<double> reaching, const LineTime& time, uint32_t line);

  GcLogBuilder& builder_;
  Symbol operation_;
  bool is_in_timeout_report_ = false;
  bool has_statistics_titles_ = false;
};

}  // namespace culprit
