// The part of `stuck-io` that reads recordings. A call is recorded when it returns, so one that is stuck never is.
#pragma once

#include "analysis/jfr/recording_facts.h"
#include "diagnosis/rule.h"

namespace culprit {

class RecordedIo {
 public:
  explicit RecordedIo(const Facts& facts) : facts_(facts), recording_(facts.process()) {}

  // Whether the thread began and finished a call while the dumps show it standing still.
  [[nodiscard]] bool has_returned(const Sighting& thread) const;
  // Cites where earlier calls from the same method went.
  void name_peer(const Sighting& thread, Finding& finding) const;
  // Adds the sites at which requests wait long for an answer that does come, or for their timeout.
  void report_slow_calls(Findings& findings) const;

 private:
  [[nodiscard]] const std::vector<const TimedEvent*>& calls() const;

  const Facts& facts_;
  RecordingFacts recording_;
  mutable std::optional<std::vector<const TimedEvent*>> calls_;  // in time order; most dumps never need them
};

}  // namespace culprit
