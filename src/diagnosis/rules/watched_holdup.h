// The part of `slow-safepoint` that rests on a live capture.
#pragma once

#include "analysis/facts.h"
#include "analysis/holdups.h"
#include "diagnosis/finding.h"

namespace culprit {

// Names the late threads and their code. The finding may already describe the waits that a log shows.
void describe_holdups(std::span<const Holdup> holdups, const Facts& facts, Finding& finding);
// Returns false if nothing is known beyond the usual cause, a counted loop.
bool advise_on_holdup(const Holdup& holdup, Finding& finding);

}  // namespace culprit
