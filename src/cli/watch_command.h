#pragma once

#include <functional>

#include "cli/options.h"

namespace culprit {

// Until the process ends, the time is up or a signal asks. Returns the path of the history, or nothing if it got no
// sample. `rendering` is asked again for each picture, since a window can be resized.
std::string run_watch(const Options& options, const std::function<RenderOptions()>& rendering);

}  // namespace culprit
