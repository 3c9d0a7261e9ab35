#pragma once

#include <vector>

#include "analysis/facts.h"
#include "diagnosis/finding.h"

namespace culprit {

// What the evidence about a process cannot show, whatever the rules found.
std::vector<Gap> blind_spots_of(const Facts& facts);

}  // namespace culprit
