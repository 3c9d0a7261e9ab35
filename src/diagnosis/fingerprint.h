#pragma once

#include <string>

#include "diagnosis/finding.h"

namespace culprit {

// Sixteen hexadecimal digits, from the rule and the names that the finding is about. Figures, line numbers and the
// numbers of threads and generated classes are left out, so it is the same in other instances, runs and builds.
std::string fingerprint_of(const Finding& finding);

}  // namespace culprit
