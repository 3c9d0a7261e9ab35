#pragma once

#include "diagnosis/finding.h"

namespace culprit {

// Sets `caused_by`, and orders the findings: the chain that best explains the incident first, and within a chain each
// cause before its effects.
void link_and_rank(Findings& findings);

}  // namespace culprit
