// Takes from the core file of a JVM what a capture takes from a live one.
#pragma once

#include "base/workspace.h"
#include "capture/bundle.h"

namespace culprit {

struct CoreOptions {
  std::string sysroot;  // where the files of the machine that wrote the core are; empty for this one
  bool takes_heap = true;
};

// Returns the id of the process. A step that fails is recorded in the bundle. Throws CaptureError, whose message
// follows the file's name.
pid_t capture_core(const std::shared_ptr<const RandomFile>& file, const CoreOptions& options, Workspace& workspace,
                   Bundle& bundle);

}  // namespace culprit
