#pragma once

#include "analysis/activity.h"

namespace culprit {

Activity classify_goroutine(const Stack& stack, GoWait wait, Activities& known);

// The frame that asks for the lock or waits for the group: the first outside package `sync`.
std::optional<Depth> depth_outside_sync(const Stack& stack);

}  // namespace culprit
