#pragma once

#include <vector>

#include "analysis/jfr/recording_facts.h"
#include "analysis/pinning.h"

namespace culprit {

// The pins of one frame, or of one blocking site where the frame that pins is unknown.
struct RecordedPinSite {
  const TimedEvent* longest = nullptr;
  const Activity* activity = nullptr;
  Pin pin;
  EventTotals totals;
};

// By the carrier time lost, most first.
std::vector<RecordedPinSite> pin_sites_in(const RecordingFacts& recording, const Facts& facts);

}  // namespace culprit
