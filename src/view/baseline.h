#pragma once

#include "view/report.h"

namespace culprit {

// Sets each table of each process against the same table of the baseline's last process. Both must hold all their rows;
// the result keeps `most_rows` of those that changed most. Tables whose rows have no identity are dropped.
void compare_with_baseline(Report& report, const Report& baseline, size_t most_rows);

}  // namespace culprit
