#pragma once

#include "analysis/facts.h"
#include "diagnosis/finding.h"

namespace culprit {

// The earliest moment that a finding's citations show. The fault may be older.
std::optional<Timestamp> onset_of(const Finding& finding, const Facts& facts);

}  // namespace culprit
