#pragma once

#include <string>
#include <vector>

#include "analysis/facts.h"

namespace culprit {

// A thread's frames, one to a line. When folded, the JDK and library frames that say nothing new become a count.
std::vector<std::string> stack_lines(const Sighting& thread, const Facts& facts, bool is_folded);

}  // namespace culprit
