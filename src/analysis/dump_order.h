#pragma once

#include <vector>

#include "model/thread_dump.h"

namespace culprit {

// Puts the dumps of one process in time order: by uptime, else by the clock, else by the newest thread id.
// Dumps that none of these tell apart keep their order.
void order_in_time(std::vector<const ThreadDump*>& dumps);

}  // namespace culprit
