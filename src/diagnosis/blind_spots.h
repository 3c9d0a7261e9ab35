#pragma once

#include <vector>

#include "analysis/facts.h"
#include "diagnosis/finding.h"

namespace culprit {

// What the evidence about a process cannot show, beyond the doubts of single findings.
std::vector<Gap> blind_spots_of(const Facts& facts, const Findings& findings);

}  // namespace culprit
