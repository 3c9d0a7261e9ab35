#pragma once

#include "capture/capture.h"

namespace culprit {

// Takes a series of samples from a HotSpot JVM. What it cannot get by attaching, it leaves to counters and /proc.
void capture_jvm(Capture& capture);

}  // namespace culprit
