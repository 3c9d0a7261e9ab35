// The part of `lock-convoy` that reads recordings.
#pragma once

#include "diagnosis/rule.h"

namespace culprit {

// For a queue whose holder a dump does not show. Returns whether a recording does.
bool name_recorded_holder(const Sighting& waiter, const Facts& facts, Finding& finding);

// Adds the convoys that `findings` has no alarm about.
void report_recorded_convoys(const Facts& facts, Findings& findings);

}  // namespace culprit
