#pragma once

#include <vector>

#include "analysis/facts.h"
#include "diagnosis/finding.h"

namespace culprit {

struct Diagnosis {
  Findings findings;  // ranked
  std::vector<Gap> gaps;
};

// Runs every rule over one process.
Diagnosis diagnose(const Facts& facts);

}  // namespace culprit
