#pragma once

#include "capture/capture.h"

namespace culprit {

// Takes three samples of a Go process, or one if it is given no time, from its memory and from `options.pprof_url`.
// Throws CaptureError if neither gives its goroutines, and UsageError for a URL that cannot be used.
void capture_go(Capture& capture);

}  // namespace culprit
