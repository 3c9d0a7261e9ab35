// Decides when a watcher tells of something, and when it captures.
#pragma once

#include <map>

#include "diagnosis/finding.h"
#include "model/history.h"

namespace culprit {

struct Threshold {
  Measure measure = Measure::threads;
  double value = 0;
  bool is_share_of_limit = false;

  // The value that it stands for, or nothing while the limit is unknown.
  [[nodiscard]] std::optional<double> bound_in(const WatchSample& sample) const;
};

// Reads `threads=2000`, `resident_bytes=3G` or `open_files=80%`. Throws UsageError.
Threshold parse_threshold(std::string_view text);

// Something that is wrong now.
struct Cause {
  std::string key;     // the same for as long as it lasts and gets no worse
  std::string reason;  // `thread-leak`
  std::string text;
};

std::vector<Cause> causes_in(const Findings& findings, std::span<const Threshold> thresholds,
                             const WatchSample& sample);

// A cause is news once, and asks for one capture, however long it lasts. It can do so again after it has been gone for
// a cool-down. A capture that the cool-down holds back is made after it, if its cause is still there.
class Triggers {
 public:
  Triggers(double cool_down_seconds, std::optional<double> last_capture)
      : cool_down_seconds_(cool_down_seconds), last_capture_(last_capture) {}

  struct Decision {
    std::vector<Cause> begun;
    std::vector<std::string> cleared;  // their reasons
    std::optional<std::string> capture_reason;
  };
  Decision decide(const std::vector<Cause>& causes, double now, bool can_capture);

 private:
  struct Known {
    std::string reason;
    double last_seen = 0;
    bool is_captured = false;
  };

  double cool_down_seconds_;
  std::optional<double> last_capture_;
  std::map<std::string, Known> known_;
};

}  // namespace culprit
