#pragma once

#include "view/report.h"

namespace culprit {

// Two processes are few enough to read about one by one.
inline constexpr size_t fewest_instances = 3;

// For a report that is otherwise complete, with the vitals of each of its processes.
Fleet fleet_of(const Report& report, std::vector<Vitals> vitals);

}  // namespace culprit
